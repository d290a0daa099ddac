// Prices, dates and the tag's few words of its own, in the page's language.

import { attempt, settings } from "./settings.js";

/** ISO 4217's, where they are not 2. `Intl` has the digits that are usually shown, which differ. */
const EXPONENTS = {
  0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
  3: "BHD IQD JOD KWD LYD OMR TND",
  4: "CLF UYW",
};

const LABELS = ["previous", "next", "more", "all", "was", "failed"];
/** @type {Record<string, string>} */
const WORDS = {
  en: "Previous|Next|Show more|See all|Regular price|Could not load",
  de: "Zurück|Weiter|Mehr anzeigen|Alle ansehen|Regulärer Preis|Fehler beim Laden",
  es: "Anterior|Siguiente|Ver más|Ver todo|Precio habitual|Error al cargar",
  fr: "Précédent|Suivant|Voir plus|Tout voir|Prix habituel|Erreur de chargement",
  it: "Indietro|Avanti|Mostra altro|Vedi tutto|Prezzo di listino|Errore di caricamento",
  nl: "Vorige|Volgende|Meer tonen|Alles bekijken|Normale prijs|Laden mislukt",
  pt: "Anterior|Seguinte|Ver mais|Ver tudo|Preço normal|Erro ao carregar",
  ar: "السابق|التالي|عرض المزيد|عرض الكل|السعر العادي|تعذر التحميل",
};

export class Locale {
  /** `tag` is undefined where the page names no language, or none that can be read. @param {Element} element */
  constructor(element) {
    const named = element.getAttribute("locale") ?? element.closest("[lang]")?.getAttribute("lang");
    this.tag = attempt(() => Intl.getCanonicalLocales(named?.replaceAll("_", "-"))[0]);
  }

  /** @param {string} name */
  label(name) {
    return settings.labels?.[name] ?? (WORDS[`${this.tag?.split("-")[0]}`] ?? WORDS.en).split("|")[LABELS.indexOf(name)];
  }

  /** @param {number} count */
  number(count) {
    return count.toLocaleString(this.tag);
  }

  /** @param {string} time */
  date(time) {
    return new Date(time).toLocaleDateString(this.tag, { dateStyle: "medium" });
  }

  /** @param {string} minorUnits @param {string} currency */
  price(minorUnits, currency) {
    const exponent = +(Object.entries(EXPONENTS).find(([, codes]) => currency && codes.includes(currency))?.[0] ?? 2);
    const amount = +minorUnits / 10 ** exponent;
    // A fraction is never rounded away, even in a currency that is usually shown without one.
    const digits = { minimumFractionDigits: exponent };
    return new Intl.NumberFormat(this.tag, {
      ...(currency && { style: "currency", currency }),
      ...((!currency || amount % 1 > 0) && digits),
    }).formatToParts(amount);
  }
}
