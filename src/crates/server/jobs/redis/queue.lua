-- Each step of the queue, as one atomic call: ARGV is the key prefix, a function and its arguments.
local stream, prefix = KEYS[1], ARGV[1]
local workers, group = prefix .. 'workers', 'workers'
-- A worker that is silent for this many milliseconds loses its job.
local lease = 5000
-- In case its server never comes back for it.
local job_seconds = 7 * 24 * 60 * 60
local steps = {}

local function key_of(id)
  return prefix .. 'job:' .. id
end

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Redis may have come back empty.
local function make_group()
  local problem = redis.pcall('XPENDING', stream, group).err
  if problem and problem:find('NOGROUP') then redis.call('XGROUP', 'CREATE', stream, group, '0', 'MKSTREAM') end
end

local function remove_entry(entry)
  redis.call('XACK', stream, group, entry)
  redis.call('XDEL', stream, entry)
end

local function announce(id, activity)
  local origin = redis.call('HGET', key_of(id), 'origin')
  redis.call('PUBLISH', prefix .. 'events:' .. origin, id .. ' ' .. activity)
end

local function overdue()
  return redis.call('XPENDING', stream, group, 'IDLE', lease, '-', '+', 1000)
end

-- The job's entry, if this worker still holds it.
local function held_entry(worker, id)
  local entry = redis.call('HGET', key_of(id), 'entry')
  return entry and #redis.call('XPENDING', stream, group, entry, entry, 1, worker) == 1 and entry
end

-- The server's side.

local function offered_by(origin)
  return prefix .. 'offered:' .. origin
end

-- A worker that has the job finds it gone, and stops.
function steps.forget(id, origin)
  make_group()
  local entry = redis.call('HGET', key_of(id), 'entry')
  if entry then remove_entry(entry) end
  redis.call('DEL', key_of(id))
  redis.call('SREM', offered_by(origin), id)
end

function steps.offer(id, origin, task, checkout)
  -- Redis reports a lack of memory only at a script's first write, and only if that adds something.
  local offers = redis.call('HINCRBY', key_of(id), 'offers', 1)
  steps.forget(id, origin)
  local entry = redis.call('XADD', stream, '*', 'id', id)
  redis.call('HSET', key_of(id), 'entry', entry, 'origin', origin, 'task', task, 'checkout', checkout, 'offers', offers)
  redis.call('SADD', offered_by(origin), id)
  redis.call('EXPIRE', key_of(id), job_seconds)
  redis.call('EXPIRE', offered_by(origin), job_seconds)
end

-- A word, the product or the reason, the checkout that it goes by, and the number of offers.
local function standing(id, living)
  local entry, product, offers = unpack(redis.call('HMGET', key_of(id), 'entry', 'product', 'offers'))
  local function answered(word, detail)
    return { word, detail, redis.call('HGET', key_of(id), 'checkout') or '', offers }
  end
  if product then return answered('done', product) end
  if not entry or #redis.call('XRANGE', stream, entry, entry) == 0 then return { 'missing', '', '', 0 } end
  local reason
  for _, worker in ipairs(living) do
    reason = redis.call('HGET', key_of(id), 'declined:' .. worker)
    if not reason then break end
  end
  return reason and answered('declined', reason) or { 'open', '', '', offers }
end

-- How many workers are alive, and where each of a server's open jobs stands. Its others are forgotten.
function steps.survey(origin, ...)
  local living, standings, is_open = redis.call('ZRANGEBYSCORE', workers, now() - lease, '+inf'), {}, {}
  for index, id in ipairs({ ... }) do
    standings[index], is_open[id] = standing(id, living), true
  end
  for _, id in ipairs(redis.call('SMEMBERS', offered_by(origin))) do
    if not is_open[id] then steps.forget(id, origin) end
  end
  return { #living, standings }
end

-- A worker's side.

-- The job behind an entry that the worker has been given, unless that job is over.
function steps.begin(entry)
  local found = redis.call('XRANGE', stream, entry, entry)[1]
  local id = found and found[2][2]
  if not id or redis.call('HGET', key_of(id), 'entry') ~= entry then
    remove_entry(entry)
    return false
  end
  local origin, task, checkout = unpack(redis.call('HMGET', key_of(id), 'origin', 'task', 'checkout'))
  return { id, origin, task, checkout, redis.call('HINCRBY', key_of(id), 'attempts', 1) }
end

function steps.leave(worker)
  -- Deleting a consumer would also drop the entries that it holds.
  if #redis.call('XPENDING', stream, group, '-', '+', 1, worker) == 0 then
    redis.call('XGROUP', 'DELCONSUMER', stream, group, worker)
    redis.call('ZREM', workers, worker)
  else
    redis.call('ZADD', workers, 0, worker)
  end
end

-- Takes over an entry whose lease has run out.
function steps.take_over(worker)
  make_group()
  redis.call('ZADD', workers, now(), worker)
  for _, dead in ipairs(redis.call('ZRANGEBYSCORE', workers, '-inf', now() - lease)) do
    steps.leave(dead)
  end
  for _, pending in ipairs(overdue()) do
    local entry = pending[1]
    local found = redis.call('XRANGE', stream, entry, entry)[1]
    if not found then
      remove_entry(entry)
    elseif redis.call('HEXISTS', key_of(found[2][2]), 'declined:' .. worker) == 0 then
      redis.call('XCLAIM', stream, group, worker, 0, entry, 'JUSTID')
      return entry
    end
  end
  return false
end

-- Renews the lease, and says whether the job is still this worker's.
function steps.report(worker, id, activity)
  redis.call('ZADD', workers, now(), worker)
  local entry = held_entry(worker, id)
  if not entry then return 0 end
  redis.call('XCLAIM', stream, group, worker, 0, entry, 'JUSTID')
  announce(id, activity)
  return 1
end

-- The first product for this offer counts, even from a worker whose lease has run out.
function steps.finish(id, entry, product, own_origin)
  if redis.call('HGET', key_of(id), 'entry') ~= entry then return end
  redis.call('HSET', key_of(id), 'product', product)
  redis.call('HDEL', key_of(id), 'entry', 'task')
  -- A server's own worker has read the server's files.
  if own_origin == redis.call('HGET', key_of(id), 'origin') then redis.call('HDEL', key_of(id), 'checkout') end
  remove_entry(entry)
  announce(id, '')
end

function steps.give_back(worker, id, reason)
  local entry = held_entry(worker, id)
  if not entry then return end
  redis.call('XCLAIM', stream, group, worker, 0, entry, 'IDLE', lease, 'JUSTID')
  redis.call('HINCRBY', key_of(id), 'attempts', -1)
  if reason then redis.call('HSET', key_of(id), 'declined:' .. worker, reason) end
  announce(id, '')
end

-- Takes a job through every step, under a prefix of its own, to show that this user may.
function steps.rehearse()
  local id, origin, worker = 'job', 'origin', 'worker'
  local keys = { stream, workers, key_of(id), offered_by(origin) }
  local is_allowed, problem = pcall(function()
    steps.offer(id, origin, '', '')
    steps.take_over(worker)
    local entry = redis.call('XREADGROUP', 'GROUP', group, worker, 'STREAMS', stream, '>')[1][2][1][1]
    steps.begin(entry)
    steps.report(worker, id, '')
    steps.survey(origin, id)
    steps.give_back(worker, id, '')
    steps.take_over(worker)
    steps.finish(id, entry, '', origin)
    steps.leave(worker)
  end)
  redis.pcall('DEL', unpack(keys))
  if not is_allowed then return redis.error_reply(problem.err or problem) end
end

return steps[ARGV[2]](unpack(ARGV, 3))
