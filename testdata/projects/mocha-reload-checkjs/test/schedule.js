const fs = require('fs');
const sinon = require('sinon');
const mailer = require('../src/mailer');
const schedule = require('../src/schedule');

describe('schedule', function () {
  this.timeout(3000);
  afterEach(() => sinon.restore());

  it('sends later', (done) => {
    sinon.stub(mailer, 'send').returns({ sent: false });
    schedule('call', (receipt) => done(receipt.sent && new Error('not stubbed')));
  });

  it('writes the outbox', () => {
    const append = sinon.stub(fs, 'appendFileSync');
    mailer.send({ text: 'call' });
    assert(append.calledOnce);
  });
});
