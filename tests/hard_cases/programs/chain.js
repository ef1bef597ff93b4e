// Setting the title names the thread. The first calls get everything compiled.
function inner(steps) {
  let value = 3;
  for (let step = 0; step < steps; step++) value = (Math.imul(value, value) + 1) | 0;
  return value & 1;
}

function middle(steps) {
  return inner(steps) + 1;
}

function outer(steps) {
  return middle(steps) + 1;
}

for (let round = 0; round < 20000; round++) outer(10);
for (const [title, steps] of [["warm", 10], ["hot", 150000000]]) {
  process.title = title;
  outer(steps);
  process.title = "idle";
}
