"use strict";

module.exports = {
    escape(text) {
        return text.replace(
            /[<>]/g,
            (sign) => `&#${sign.codePointAt(0).toString(10)};`
        );
    },
    trim(text) {
        const lines = text
            .split("\n")
            .filter((line) => line.length > 0 && line);
        return lines.join(" ").trim();
    },
};
