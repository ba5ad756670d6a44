service: orders
provider:
  name: aws
  runtime: nodejs18.x
functions:
  total:
    handler: src/orders.total
