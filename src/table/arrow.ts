// Arrow tables, known by their shape so that the package need not be installed.

interface ArrowType {
  readonly typeId: number;
  readonly scale?: number;
  readonly children?: readonly ArrowField[] | null;
}

interface ArrowField {
  readonly name: string;
  readonly type: ArrowType;
}

interface Parent {
  getChild(name: never): (Iterable<unknown> & Partial<Parent>) | null;
}

/** A table or a record batch of the package apache-arrow. */
export interface ArrowTable extends Parent {
  readonly schema: { readonly fields: readonly ArrowField[] };
}

/** The ids of Arrow's Schema.fbs. */
const [DECIMAL, DATE, TIMESTAMP, LIST, STRUCT, FIXED_LIST] = [7, 8, 10, 12, 13, 16];

export const isArrow = (value: object): value is ArrowTable =>
  "getChild" in value && typeof value.getChild === "function" && "schema" in value;

function cellOf(value: unknown, { typeId, scale }: ArrowType): unknown {
  if (value === null) return null;
  if (typeId === DATE || typeId === TIMESTAMP) return new Date(value as number);
  if (typeId === DECIMAL) return scale ? Number(`${value}e${-scale}`) : BigInt(`${value}`);
  return typeId === LIST || typeId === FIXED_LIST ? Array.from(value as Iterable<unknown>) : value;
}

/** Each column's name and cells. The fields of a struct go by their paths. */
export const arrowColumns = (parent: Parent, fields: readonly ArrowField[], path = ""): [string, unknown[]][] =>
  fields.flatMap(({ name, type }): [string, unknown[]][] => {
    const vector = parent.getChild(name as never) as Iterable<unknown> & Parent;
    if (type.typeId === STRUCT) return arrowColumns(vector, type.children ?? [], `${path}${name}.`);
    return [[path + name, Array.from(vector, (value) => cellOf(value, type))]];
  });
