module.exports = {
  label: 'alpha' // Shown to users.
}; // End of the names.
