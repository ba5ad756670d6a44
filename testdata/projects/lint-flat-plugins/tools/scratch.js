with (Math) { console.log(PI, missing) }
