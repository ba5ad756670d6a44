if(1)module.exports={n:1};else module.exports={n:2}
