PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test quick lint lock model phrases

demo: .venv/demo.installed
	@exec $(BIN)/kugiri demo $(ARGS)

test: .venv/dev.installed
	$(BIN)/pytest $(ARGS)

quick: .venv/dev.installed
	$(BIN)/pytest -m "not slow" $(ARGS)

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
model: .venv/dev.installed
	gzip -dc $(CORPUS)/wikipedia-kyoto.jsonl.gz | awk 'NR % 6 == 0' | $(BIN)/kugiri train --out daemon/kugiri/model/shipped \
		$(CORPUS)/wikinews.jsonl.gz $(CORPUS)/blog.jsonl.gz $(CORPUS)/diary.jsonl.gz \
		--background $(CORPUS)/chat.jsonl.gz --background $(CORPUS)/wikipedia.jsonl.gz --background -

# Refits where text is split into phrases, which is needed only when Sudachi's dictionary changes.
phrases: .venv/dev.installed
	(gzip -dc $(CORPUS)/wikipedia.jsonl.gz | awk 'NR % 4 == 0'; gzip -dc $(CORPUS)/chat.jsonl.gz | awk 'NR % 8 == 0') \
		| $(BIN)/python -m kugiri.training.phrases $(CORPUS)/blogs.jsonl.gz $(CORPUS)/wikinews.jsonl.gz $(CORPUS)/diary.jsonl.gz -
