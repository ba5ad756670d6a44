#!/usr/bin/env node
"use strict";var a=require("./a"),p=require("path");if(a.x)console.log(a.x,p.sep,a.y(),require("./b").n);
