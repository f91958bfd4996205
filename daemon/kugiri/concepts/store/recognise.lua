-- For each digest and each packed (slot, check) pair, '1' if the store has it and '0' if not.
local digests, sentences = unpack(KEYS)
local fingerprints = ARGV[2]
local posts_found, sentences_found = {}, {}
for i, digest in ipairs(cmsgpack.unpack(ARGV[1])) do
  posts_found[i] = redis.call('ZSCORE', digests, digest) and '1' or '0'
end
for at = 1, #fingerprints, 8 do
  local slot, check = struct.unpack('<I4I4', fingerprints, at)
  local held = redis.call('GETRANGE', sentences, string.format('%d', slot * 4), string.format('%d', slot * 4 + 3))
  sentences_found[#sentences_found + 1] = held == struct.pack('>I4', check) and '1' or '0'
end
return {table.concat(posts_found), table.concat(sentences_found)}
