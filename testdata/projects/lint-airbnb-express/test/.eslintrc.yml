rules:
  no-param-reassign: 'off'
