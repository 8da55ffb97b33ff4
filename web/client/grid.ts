/** How the nodes share their area. All lengths are in rem, and agree with styles/nodes.css and styles/dots.css. */
export interface Area {
  width: number;
  height: number;
}

interface DotGrid {
  columns: number;
  /** The least height of each row. */
  rows: number[];
  dot: number;
  /** Whether the bars are only two hairlines, and whether a node is no more than its name and its dots. */
  bare: boolean;
  tiles: boolean;
}

const padding = 0.5;
const dotPitch = 1.24;

/** The shapes of a node, the fullest first: what its frame takes from its dots, and the sizes of dot that it allows. */
const shapes = [
  { bare: false, tiles: false, gap: 0.7, narrowest: 11.4, frame: { width: 1.7, height: 7.8 }, dots: [1.2, 0.95] },
  { bare: true, tiles: false, gap: 0.7, narrowest: 11.4, frame: { width: 1.7, height: 6.1 }, dots: [0.95, 0.8] },
  {
    bare: true,
    tiles: true,
    gap: 0.3,
    narrowest: 5.3,
    frame: { width: 0.75, height: 1.8 },
    dots: [0.95, 0.8, 0.66, 0.55, 0.46, 0.38],
  },
  { bare: true, tiles: true, gap: 0.3, narrowest: 3.2, frame: { width: 0.75, height: 1.8 }, dots: [0.55, 0.46, 0.38] },
] as const;

/** As few rows as there is room for, evenly filled. */
export function cardColumns(area: Area, nodes: number): number {
  const { gap, narrowest } = shapes[0];
  const most = Math.max(Math.floor((area.width - padding + gap) / (narrowest + gap)), 1);
  // On a phone, two cards side by side would leave no room for a Pod's status.
  return most <= 2 || nodes === 0 ? 1 : Math.ceil(nodes / Math.ceil(nodes / most));
}

/** The fullest shape and the largest dot with which every node shows its Pods, or else the one that scrolls least. */
export function dotGrid(area: Area, crowds: number[]): DotGrid {
  const tried = shapes.flatMap((shape) => {
    const { bare, tiles, gap, narrowest, frame } = shape;
    const columns = dotColumns(area, crowds.length, shape);
    const { width } = cellOf(area, crowds.length, columns, gap);
    if (!tiles && width < narrowest) return [];
    return shape.dots.map((dot) => {
      const across = Math.max(Math.floor((width - frame.width) / (dot * dotPitch)), 1);
      const rows = Array.from({ length: Math.ceil(crowds.length / columns) }, (_, row) => {
        const crowd = Math.max(1, ...crowds.slice(row * columns, (row + 1) * columns));
        return frame.height + Math.ceil(crowd / across) * dot * dotPitch;
      });
      return { columns, rows, dot, bare, tiles, height: rows.reduce((sum, row) => sum + row + gap, padding - gap) };
    });
  });
  return tried.find((grid) => grid.height <= area.height) ?? tried.reduce((a, b) => (b.height < a.height ? b : a));
}

/** The columns that leave most room for dots. They do not depend on the Pods, so the nodes keep their places. */
function dotColumns(area: Area, nodes: number, { gap, narrowest, frame }: (typeof shapes)[number]): number {
  const room = (columns: number) => {
    const cell = cellOf(area, nodes, columns, gap);
    return (cell.width - frame.width) * Math.max(cell.height - frame.height, 0);
  };
  let best = Math.max(Math.min(Math.floor((area.width - padding + gap) / (narrowest + gap)), nodes), 1);
  for (let columns = best - 1; columns > 0; columns--) if (room(columns) > room(best)) best = columns;
  return best;
}

function cellOf(area: Area, nodes: number, columns: number, gap: number): Area {
  const share = (length: number, count: number) => (length - padding + gap) / count - gap;
  return { width: share(area.width, columns), height: share(area.height, Math.ceil(nodes / columns)) };
}
