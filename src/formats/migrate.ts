// Brings the model files of earlier releases up to the present version. The schema checks the result.

type Json = Record<string, unknown>;

/** Version 1 kept ν only as the level of its risk. */
function withNu(classifier?: { spec?: { risk?: Json } }) {
  const risk = classifier?.spec?.risk;
  return risk?.type === "cvar" ? { ...classifier, nu: 1 - Number(risk.alpha) } : classifier;
}

/** Version 1 kept nothing of a date's format but its order. */
function withFormats(preparation?: { features?: (Json | undefined)[] }) {
  if (!Array.isArray(preparation?.features)) return preparation;
  const features = preparation.features.map((one) =>
    one?.kind === "date" ? { ...one, format: one.order ? { order: one.order } : {} } : one,
  );
  return { ...preparation, features };
}

/** What else version 2 adds to the features is optional, and without it they score as they did. */
const fromVersion1 = (file: Json): Json => ({
  ...file,
  version: 2,
  task: "classification",
  preparation: withFormats(file.preparation as Json),
  classifiers: Array.isArray(file.classifiers) ? file.classifiers.map(withNu) : file.classifiers,
});

export const migrated = (file: Json): Json => (file.version === 1 ? fromVersion1(file) : file);
