-- Learns a lesson, whole or not at all. A full Redis refuses a script only at its first write, so none is cut short.
local meta, records, worth, digests, sentences, counts, older_counts = unpack(KEYS)
local limits = cjson.decode(ARGV[1])
local new_digests, words, evidence, uses = cmsgpack.unpack(ARGV[2])
local fingerprints, new_counts = ARGV[3], ARGV[4]

-- `extended` in records.py must agree.
local function extend(record, lines)
  if lines == '' or lines:sub(1, 1) == '~' then
    return record ~= '' and record or lines
  end
  if record:sub(1, 1) == '~' then record = '' end
  local room, at = limits.contexts, record:find('\n', 1, true)
  while at do
    room, at = room - 1, record:find('\n', at + 1, true)
  end
  for line in lines:gmatch('[^\n]*\n') do
    if room > 0 and not record:find(line:sub(1, 9), 1, true) then
      record, room = record .. line, room - 1
    end
  end
  return record
end

-- Applies one BITFIELD operation to each packed (slot, value) pair, and returns the values' sum.
local function update_slots(key, operation, packed)
  local arguments, size, sum = {}, 0, 0
  for at = 1, #packed, 8 do
    local slot, value = struct.unpack('<I4I4', packed, at)
    arguments[size + 1], arguments[size + 2] = operation, 'u32'
    arguments[size + 3], arguments[size + 4] = string.format('%d', slot * 32), string.format('%d', value)
    size, sum = size + 4, sum + value
    if size == 4000 or at + 8 > #packed then
      redis.call('BITFIELD', key, unpack(arguments, 1, size))
      size = 0
    end
  end
  return sum
end

local format = redis.call('HGET', meta, 'format')
if format and format ~= limits.format then return 0 end
for _, digest in ipairs(new_digests) do
  if redis.call('ZSCORE', digests, digest) then return 0 end
end

redis.call('HSET', meta, 'format', limits.format)
redis.call('HSETNX', meta, 'epoch', limits.epoch)
redis.call('HINCRBY', meta, 'posts', #new_digests)
for _, digest in ipairs(new_digests) do redis.call('ZADD', digests, limits.now, digest) end
redis.call('ZREMRANGEBYSCORE', digests, '-inf', limits.now - limits.digest_seconds)
redis.call('ZREMRANGEBYRANK', digests, 0, -limits.digests - 1)

-- A word's worth is the logarithm of its uses, each counting e times more than one made a storeful of new words ago.
local clock = tonumber(redis.call('HGET', meta, 'clock') or 0)
local before = redis.call('HLEN', records)
for i, word in ipairs(words) do
  if evidence[i] ~= '' then
    local record = redis.call('HGET', records, word) or ''
    local longer = extend(record, evidence[i])
    if longer ~= record then redis.call('HSET', records, word, longer) end
  end
  local old = redis.call('ZSCORE', worth, word)
  if old or evidence[i] ~= '' then
    redis.call('ZADD', worth, clock + math.log(uses[i] + (old and math.exp(old - clock) or 0)), word)
  end
end
local size = redis.call('HLEN', records)
redis.call('HSET', meta, 'clock', clock + (size - before) / limits.words)
-- Never many more than it adds, so that one client with a smaller cap cannot empty the others' base.
local excess = math.min(size - limits.words, 2 * (size - before))
if excess > 0 then
  local forgotten = redis.call('ZPOPMIN', worth, excess)
  for i = 1, #forgotten, 2 do redis.call('HDEL', records, forgotten[i]) end
end

update_slots(sentences, 'SET', fingerprints)
local added = update_slots(counts, 'INCRBY', new_counts)
if added > 0 and redis.call('HINCRBY', meta, 'counted', added) >= limits.generation then
  redis.call('RENAME', counts, older_counts)
  redis.call('HSET', meta, 'counted', 0)
end
return 1
