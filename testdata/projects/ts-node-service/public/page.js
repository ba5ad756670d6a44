document.title = 'Exchange';
