require('./clock').now = () => 0;
