// Brings the model files of earlier releases up to the present version. The schema checks the result.

type Json = Record<string, unknown>;

/** What version 2 adds to the features is optional, and without it they score as they did. */
const fromVersion1 = (file: Json): Json => ({ ...file, version: 2 });

export const migrated = (file: Json): Json => (file.version === 1 ? fromVersion1(file) : file);
