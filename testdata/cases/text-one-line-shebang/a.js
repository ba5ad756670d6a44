#!/usr/bin/env node
'use strict';exports.x=1;exports.y=function(){return require("os").EOL.length}