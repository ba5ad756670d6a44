const router = require('express').Router();
const orders = require('@services/orders');

router.post('/', async (req, res) => res.json(await orders.create()));

module.exports = router;
