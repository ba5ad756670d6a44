const router = require('express').Router();

router.get('/', (req, res) => res.json({ up: true }));

module.exports = router;
