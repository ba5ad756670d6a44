console.log('noisy');
