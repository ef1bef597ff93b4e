-- Some of everything that an interpreter does: lua mixed.lua ROUNDS SIZE
local rounds, size = tonumber(arg[1]), tonumber(arg[2])

local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function nodes(node)
  return node[1] and 1 + nodes(node[1]) + nodes(node[2]) or 1
end

local Vector = {}
Vector.__index = Vector
Vector.__add = function(a, b) return setmetatable({ x = a.x + b.x, y = a.y + b.y }, Vector) end
function Vector:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end

local function words()
  local list, seen = {}, {}
  for i = 1, size do list[i] = string.format("w%x", i * 7919 % 1009) end
  for word in table.concat(list, " "):gsub("%d", "%0_"):gmatch("%S+") do
    seen[word:upper()] = (seen[word:upper()] or 0) + 1
  end
  table.sort(list, function(a, b) return a > b end)
  return #list[1]
end

local function primes()
  local composite, count = {}, 0
  for i = 2, 20 * size do
    if not composite[i] then
      count = count + 1
      for j = i * i, 20 * size, i do composite[j] = true end
    end
  end
  return count
end

local function walk()
  local steps = coroutine.wrap(function()
    for i = 1, size do coroutine.yield(setmetatable({ x = i % 3, y = i // 2 }, Vector)) end
  end)
  local place = steps()
  for _ = 2, size do place = place + steps() end
  return math.floor(place:length())
end

local sum = 0
for round = 1, rounds do
  sum = sum + nodes(tree(math.floor(math.log(size, 2)) + 1)) + words() + primes() + walk()
  sum = sum + load("local a = ... if a > 1 then return a * " .. round .. " end return 0")(round)
end
print(sum)
