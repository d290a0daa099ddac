/** The text of style.css, which the bundler puts in. */
declare const STYLE: string;
