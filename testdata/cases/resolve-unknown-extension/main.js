console.log(require('./app.conf').port, require('./Taskfile').task);
