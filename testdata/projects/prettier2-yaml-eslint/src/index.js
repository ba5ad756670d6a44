"use strict";

const {readFileSync} = require("node:fs");
const {escape, trim} = require("./text");

const guarded = (render) => render;

exports.template = () => readFileSync(`${__dirname}/page.txt`, "utf8").trim();

exports.renderPage = guarded((title, paragraphs = [], footer = "none") => {
    const body = paragraphs.map((paragraph) => escape(trim(paragraph))).join();
    return exports.template().replace("TITLE", title).concat(body, footer);
});
