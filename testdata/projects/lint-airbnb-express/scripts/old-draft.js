with (Math) { var x = PI }
