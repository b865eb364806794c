window.queueTasks('external');
