// The call stack has an end. A callback from the loop starts on an empty one.
function dive() {
  dive();
}

setTimeout(() => console.log('the loop goes on'), 0);
try {
  dive();
} catch (error) {
  console.log(error.name);
}
