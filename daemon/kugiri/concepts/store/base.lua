-- Everything that kugiri does in Redis. Each call is one of the `operations`, and is atomic.
-- A full Redis refuses a script only at its first write, so none is cut short.
-- docs/formats.md describes the keys. `settings` is put before this text by keyspace.py.
local meta, records, worth, taught, texts, posts, versions, counts, count_log = unpack(KEYS, 1, 9)
local KEY_COUNT = 9
local call = redis.call
local SIZE = settings.context_bytes
local BLANK, PROVISIONAL = string.rep('\0', 8), string.rep('\0', 4)
local operations = {}

local format, epoch, shape = unpack(call('HMGET', meta, 'format', 'epoch', 'shape'))
if format and format ~= settings.format then return {format, '', 0} end

-- Maps: hashes of 65,536 buckets, each a string of entries of one size that start with an 8-byte tag.
-- That takes a quarter of the memory of a field for each post. A bucket drops its oldest entry when it is full.

local function aligned(data, part, size, offset)
  local at = data:find(part, 1, true)
  while at and (at - 1) % size ~= offset do at = data:find(part, at + 1, true) end
  return at
end

local function look_up(map, tag, size)
  local bucket = call('HGET', map, tag:sub(1, 2)) or ''
  local at = aligned(bucket, tag, size, 0)
  return at and bucket:sub(at + 8, at + size - 1), bucket, at
end

-- With no value, the entry is removed.
local function enter(map, tag, size, value)
  local _, bucket, at = look_up(map, tag, size)
  if at then bucket = bucket:sub(1, at - 1) .. bucket:sub(at + size) end
  if value then bucket = (bucket .. tag .. value):sub(-settings.bucket_entries * size) end
  if bucket == '' then call('HDEL', map, tag:sub(1, 2)) else call('HSET', map, tag:sub(1, 2), bucket) end
end

-- Records. `taught` holds a post's tag and a word for as long as the word's record has a context of that post.

local function is_provisional(record) return record:sub(1, 4) == PROVISIONAL end

local function contexts_end(record) return is_provisional(record) and SIZE or #record end

local function posts_in(record)
  local found = {}
  for at = 1, contexts_end(record), SIZE do found[record:sub(at + 8, at + 15)] = true end
  return found
end

local function save(word, old, new)
  if new == old then return end
  local before, after = posts_in(old), posts_in(new)
  for tag in pairs(before) do
    if not after[tag] then call('ZREM', taught, tag .. word) end
  end
  for tag in pairs(after) do
    if not before[tag] and tag ~= BLANK then call('ZADD', taught, 0, tag .. word) end
  end
  if new ~= '' then return call('HSET', records, word, new) end
  call('HDEL', records, word)
  call('ZREM', worth, word)
end

local function record_of(word) return call('HGET', records, word) or '' end

local function forget_all(words)
  for _, word in ipairs(words) do save(word, record_of(word), '') end
end

-- These two must agree with their namesakes in records.py.
local function with_room(record, source)
  local held, oldest, rival = {}, {}, nil  -- the rival that holds the most
  for at = 1, #record, SIZE do
    local other = record:sub(at + 4, at + 7)
    held[other], oldest[other] = (held[other] or 0) + 1, oldest[other] or at
    if other ~= source and other ~= '\0\0\0\0' and held[other] > (held[rival] or 0) then rival = other end
  end
  if rival and (held[source] or 0) >= settings.contexts_a_source then
    local at = oldest[held[rival] > held[source] + 1 and rival or source]
    return record:sub(1, at - 1) .. record:sub(at + SIZE)
  end
  return #record == settings.contexts * SIZE and record:sub(SIZE + 1) or record
end

local function extended(record, contexts)
  if is_provisional(contexts) then return record ~= '' and record or contexts end
  if contexts ~= '' and is_provisional(record) then record = '' end
  for at = 1, #contexts, SIZE do
    local passed_over = #record == settings.contexts * SIZE and bit.band(contexts:byte(at), 6) ~= 0
    if not passed_over and not record:find(contexts:sub(at, at + 3), 1, true) then
      if #record >= settings.contexts_a_source * SIZE then record = with_room(record, contexts:sub(at + 4, at + 7)) end
      record = record .. contexts:sub(at, at + SIZE - 1)
    end
  end
  return record
end

local function withdraw(tag, digest)
  if digest and look_up(texts, digest, 16) == tag then
    enter(texts, digest, 16)
    call('HINCRBY', meta, 'posts', -1)
  end
  for _, member in ipairs(call('ZRANGEBYLEX', taught, '[' .. tag, '(' .. tag .. '\255')) do
    local word = member:sub(9)
    local record, kept = record_of(word), {}
    for at = 1, is_provisional(record) and 0 or #record, SIZE do
      if record:sub(at + 8, at + 15) ~= tag then kept[#kept + 1] = record:sub(at, at + SIZE - 1) end
    end
    save(word, record, table.concat(kept))
  end
end

-- Which keys exist. A write notes it, so a key that Redis evicts later is missed.

local function present_shape()
  local flags = {}
  for i = 1, KEY_COUNT do flags[i] = call('EXISTS', KEYS[i]) end
  return table.concat(flags)
end

local function is_whole() return present_shape() == (shape or string.rep('0', KEY_COUNT)) end

local function begin_write(new_epoch)
  if not is_whole() then -- what is left could neither be withdrawn nor learned again
    call('UNLINK', meta, records, worth, taught, texts, posts, counts, count_log)
    epoch = false
  end
  epoch = epoch or new_epoch
  call('HSET', meta, 'format', settings.format, 'epoch', epoch)
end

local function end_write() call('HSET', meta, 'shape', present_shape()) end

-- The word counts are a table and a log of changes since. A client has a copy, and asks for the log from its position.

local function counts_since(known_epoch, position)
  local start = tonumber(call('HGET', meta, 'log_start') or 0)
  local length = call('STRLEN', count_log)
  position = tonumber(position)
  if known_epoch == (epoch or '') and position >= start and position <= start + length then
    return {false, call('GETRANGE', count_log, position - start, -1), start + length, length}
  end
  return {call('GET', counts) or '', call('GET', count_log) or '', start + length, length}
end

function operations.fold_counts(known_epoch, position, table_)
  local start = tonumber(call('HGET', meta, 'log_start') or 0)
  if known_epoch ~= epoch or tonumber(position) <= start or not is_whole() then return 0 end
  call('SET', counts, table_)
  call('SET', count_log, call('GETRANGE', count_log, position - start, -1))
  call('HSET', meta, 'log_start', position)
  end_write()
end

function operations.holds(words)
  local found = {}
  for i, word in ipairs(cmsgpack.unpack(words)) do found[i] = call('HEXISTS', records, word) end
  return table.concat(found)
end

function operations.records(words)
  local found = {}
  for i, word in ipairs(cmsgpack.unpack(words)) do found[i] = record_of(word) end
  return found
end

function operations.recognises(known_epoch, position, digests)
  local found = {}
  for at = 1, #digests, 8 do found[#found + 1] = look_up(texts, digests:sub(at, at + 7), 16) and 1 or 0 end
  return {table.concat(found), counts_since(known_epoch, position)}
end

-- MemoryStore does the same, but for `required`: entries that `versions` must hold, or else nothing is learned.
function operations.learn(known_epoch, position, new_epoch, max_words, required, marks, lists, contexts, count_changes)
  local size = settings.version_bytes
  for at = 1, #required, size do
    if look_up(versions, required:sub(at, at + 7), size) ~= required:sub(at + 8, at + size - 1) then return 'overtaken' end
  end
  for at = 1, #marks, 17 do
    if marks:byte(at + 16) == 1 and look_up(texts, marks:sub(at + 8, at + 15), 16) then return false end
  end
  begin_write(new_epoch)

  local learned = 0
  for at = 1, #marks, 17 do
    local tag, digest = marks:sub(at, at + 7), marks:sub(at + 8, at + 15)
    local earlier = look_up(posts, tag, 16)
    if earlier ~= digest then
      if earlier or digest == BLANK then withdraw(tag, earlier) end
      enter(posts, tag, 16, digest ~= BLANK and digest or nil)
    end
    if marks:byte(at + 16) == 1 then
      enter(texts, digest, 16, tag)
      learned = learned + 1
    end
  end
  call('HINCRBY', meta, 'posts', learned)

  local words, sizes, uses = unpack(cmsgpack.unpack(lists))
  local clock = tonumber(call('HGET', meta, 'clock') or 0)
  local found, at, added, promoted = {}, 1, 0, 0
  for i, word in ipairs(words) do
    local record, offered = record_of(word), contexts:sub(at, at + sizes[i] - 1)
    found[i], at = extended(record, offered), at + sizes[i]
    save(word, record, found[i])
    if record == '' and offered ~= '' then
      added = added + 1
      call('ZADD', worth, uses[i] > 1 and clock + math.log(uses[i]) or clock - settings.probation, word)
    elseif record ~= '' and uses[i] > 0 and not is_provisional(offered) then
      local old = tonumber(call('ZSCORE', worth, word) or clock)
      if old < 0 then old, promoted = old + settings.probation, promoted + 1 end
      call('ZADD', worth, clock + math.log(uses[i] + math.exp(old - clock)), word)
    end
  end

  if added + promoted > 0 then
    call('HSET', meta, 'clock', clock + added / max_words)
    -- Never many more than it adds, so that one client with a smaller cap cannot empty the others' base.
    local most = 2 * (added + promoted)
    local excess = math.min(call('ZCOUNT', worth, 0, '+inf') - math.ceil(max_words * settings.established_share), most)
    if excess > 0 then forget_all(call('ZRANGEBYSCORE', worth, 0, '+inf', 'LIMIT', 0, excess)) end
    excess = math.min(call('HLEN', records) - max_words, most)
    if excess > 0 then forget_all(call('ZRANGEBYSCORE', worth, '-inf', '(0', 'LIMIT', 0, excess)) end
  end
  if count_changes ~= '' then call('APPEND', count_log, count_changes) end
  end_write()
  return {found, counts_since(known_epoch, position)}
end

-- Removes the words, and blanks their hashes in one part of the records. Gives the cursor and how many it changed.
function operations.forget(cursor, words, hashes)
  if not epoch then return {'0', 0} end
  call('HDEL', meta, '') -- a first write that frees memory, so that a full Redis lets the rest through
  begin_write(epoch .. '+')
  forget_all(cmsgpack.unpack(words))
  local next_cursor, page = unpack(call('HSCAN', records, cursor, 'COUNT', 500))
  local changed = 0
  for i = 1, #page, 2 do
    local record = page[i + 1]
    for from = 1, #hashes, 4 do
      local hash = hashes:sub(from, from + 3)
      local at = record:find(hash, 1, true)
      while at and at <= contexts_end(record) do
        if (at - 1) % 4 == 0 and (at - 1) % SIZE >= 16 then record = record:sub(1, at - 1) .. '\0\0\0\0' .. record:sub(at + 4) end
        at = record:find(hash, at + 1, true)
      end
    end
    if record ~= page[i + 1] then
      call('HSET', records, page[i], record)
      changed = changed + 1
    end
  end
  end_write()
  return {next_cursor, changed}
end

-- The newest message for each post. What an entry means is the worker's business.

function operations.versions(tags)
  local found = {}
  for at = 1, #tags, 8 do found[#found + 1] = look_up(versions, tags:sub(at, at + 7), settings.version_bytes) or '' end
  return found
end

-- Each change is a tag, the value that it must have now (zeros for none) and its new value. All are made, or none.
function operations.swap_versions(new_epoch, changes)
  local size = settings.version_bytes
  local step, none = 2 * size - 8, string.rep('\0', size - 8)
  for at = 1, #changes, step do
    if (look_up(versions, changes:sub(at, at + 7), size) or none) ~= changes:sub(at + 8, at + size - 1) then return 0 end
  end
  begin_write(new_epoch)
  for at = 1, #changes, step do enter(versions, changes:sub(at, at + 7), size, changes:sub(at + size, at + step - 1)) end
  end_write()
  return 1
end

-- Export and import.

function operations.summary()
  local learned, clock = unpack(call('HMGET', meta, 'posts', 'clock'))
  return {call('HLEN', records), tonumber(learned or 0), clock or '0', is_whole() and 1 or 0}
end

function operations.scan_words(cursor)
  local next_cursor, page = unpack(call('HSCAN', records, cursor, 'COUNT', 500))
  local found = {}
  for i = 1, #page, 2 do found[#found + 1] = {page[i], call('ZSCORE', worth, page[i]) or '0', page[i + 1]} end
  return {next_cursor, found}
end

local function give_up_in_time()
  end_write()
  for i = 1, KEY_COUNT do call('EXPIRE', KEYS[i], settings.staging_seconds) end
  return 1
end

function operations.stage_header(new_epoch, learned, clock)
  begin_write(new_epoch)
  call('HSET', meta, 'posts', learned, 'clock', clock)
  return give_up_in_time()
end

-- Gives 0 if Redis has evicted a part of what was staged before. `kind` is `words`, `counts` or a map's number.
function operations.stage(kind, ...)
  if not epoch or not is_whole() then return 0 end
  local given = {...}
  call('HSET', meta, 'epoch', epoch)
  if kind == 'words' then
    for i = 1, #given, 3 do
      save(given[i], record_of(given[i]), given[i + 2])
      call('ZADD', worth, given[i + 1], given[i])
    end
  elseif kind == 'counts' then
    call('SET', counts, given[1])
  else
    local map, size, entries = KEYS[tonumber(kind)], tonumber(given[1]), given[2]
    for at = 1, #entries, size do enter(map, entries:sub(at, at + 7), size, entries:sub(at + 8, at + size - 1)) end
  end
  return give_up_in_time()
end

-- The staged keys, which come first, replace the next nine. Any further keys are an older format's: they are removed,
-- and nothing is replaced if another client has got there first.
function operations.publish()
  local upgrading = #KEYS > 2 * KEY_COUNT
  if upgrading and call('EXISTS', KEYS[KEY_COUNT + 1]) == 1 then return 1 end
  if not epoch or not is_whole() then return 0 end
  call('UNLINK', unpack(KEYS, KEY_COUNT + 1))
  for i = 1, KEY_COUNT do
    if call('PERSIST', KEYS[i]) == 1 then call('RENAME', KEYS[i], KEYS[KEY_COUNT + i]) end
  end
  return 1
end

local answer = operations[ARGV[1]](unpack(ARGV, 2))
return {settings.format, epoch or '', answer or false}
