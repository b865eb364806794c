// TaskSignal.any follows a controller's priority, a continuation inherits its task's signal, and options are checked.
const controller = new TaskController({ priority: 'background' });
const follower = TaskSignal.any([], { priority: TaskSignal.any([], { priority: controller.signal }) });
follower.onprioritychange = (event) => console.log(`${event.previousPriority} to ${follower.priority}`);
scheduler.postTask(() => console.log('plain'));
scheduler.postTask(() => console.log('follower'), { signal: follower });
scheduler.postTask(() => console.log('fixed'), { signal: controller.signal, priority: 'background' });
controller.setPriority('user-blocking');

const aborter = new AbortController();
scheduler.postTask(async () => {
  await scheduler.yield();
  aborter.abort('stop');
  await scheduler.yield().catch((reason) => console.log(`yield rejected with ${reason}`));
}, { signal: aborter.signal }).catch((reason) => console.log(`task rejected with ${reason}`));

for (const options of [{ delay: -1 }, { priority: 'urgent' }, { signal: {} }]) {
  scheduler.postTask(() => {}, options).catch((error) => console.log(error.name));
}
