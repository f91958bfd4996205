PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test quick lint lock model network keywords phrases

demo: .venv/demo.installed
	@exec $(BIN)/kugiri demo $(ARGS)

test: .venv/dev.installed
	$(BIN)/pytest $(ARGS)

quick: .venv/dev.installed
	$(BIN)/pytest -m "not slow" $(addprefix tests/,posts japanese model methods pipeline) $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. The daemon's and the demo's versions are a subset of the tested ones.
COMPILE := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make lock"
lock:
	$(COMPILE) --extra demo --group dev -o requirements/dev.txt
	$(COMPILE) --extra demo -c requirements/dev.txt -o requirements/demo.txt
	$(COMPILE) -c requirements/dev.txt -o requirements/daemon.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.PRECIOUS: .venv/%.installed
.venv/%.installed: requirements/%.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -r $< -e .
	@touch $@

# Rebuilds the shipped model. Kyoto's articles are thinned so that temples do not swamp the rest.
KYOTO = gzip -dc $(CORPUS)/wikipedia-kyoto.jsonl.gz | awk 'NR % 6 == 0'
ARTICLES = $(CORPUS)/wikinews.jsonl.gz $(CORPUS)/blog.jsonl.gz $(CORPUS)/diary.jsonl.gz
BACKGROUND = --background $(CORPUS)/chat.jsonl.gz --background $(CORPUS)/wikipedia.jsonl.gz --background -
model: .venv/dev.installed
	$(KYOTO) | $(BIN)/kugiri train --out daemon/kugiri/model/shipped --network-share 1 $(ARTICLES) $(BACKGROUND) \
		--anonymous $(CORPUS)/blogs.jsonl.gz --anonymous $(CORPUS)/blogs-unlabelled.jsonl.gz

# Refits the shipped network. With ARGS=--validate it scores the recipe on blogs that it was not fitted on.
network: .venv/dev.installed
	$(BIN)/pip install --quiet -e '.[network]'
	$(KYOTO) | $(BIN)/python -m kugiri.training.network $(ARGS) $(ARTICLES) $(BACKGROUND) \
		--blogs $(CORPUS)/blogs.jsonl.gz --blogs $(CORPUS)/blogs-unlabelled.jsonl.gz

# Refits the weights by which keywords are chosen.
keywords: .venv/dev.installed
	$(BIN)/python -m kugiri.training.keywords $(CORPUS)/blogs.jsonl.gz $(CORPUS)/blogs-unlabelled.jsonl.gz $(CORPUS)/wikinews.jsonl.gz

# Refits where text is split into phrases, which is needed only when Sudachi's dictionary changes.
phrases: .venv/dev.installed
	(gzip -dc $(CORPUS)/wikipedia.jsonl.gz | awk 'NR % 4 == 0'; gzip -dc $(CORPUS)/chat.jsonl.gz | awk 'NR % 8 == 0') \
		| $(BIN)/python -m kugiri.training.phrases $(CORPUS)/blogs.jsonl.gz $(CORPUS)/wikinews.jsonl.gz $(CORPUS)/diary.jsonl.gz -
