var big = [1];
temp = 2;
console.log(delete big, delete temp, big, typeof temp);
