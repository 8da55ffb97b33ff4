/** How the nodes share their area. All lengths are in rem, and agree with styles/nodes.css and styles/dots.css. */
export interface Area {
  width: number;
  height: number;
}

interface DotGrid {
  columns: number;
  /** The least height of a row. */
  row: number;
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

/** The fullest shape and the largest dot with which every node shows a crowd of Pods without scrolling. */
export function dotGrid(area: Area, nodes: number, crowd: number): DotGrid {
  let grid: DotGrid | undefined;
  for (const { bare, tiles, gap, narrowest, frame, dots } of shapes) {
    const cell = (columns: number) => ({
      width: (area.width - padding + gap) / columns - gap,
      height: (area.height - padding + gap) / Math.ceil(nodes / columns) - gap,
    });
    const room = (columns: number) => (cell(columns).width - frame.width) * (cell(columns).height - frame.height);
    // The columns do not depend on the Pods, so that the nodes keep their places as Pods come.
    const most = Math.max(Math.min(Math.floor((area.width - padding + gap) / (narrowest + gap)), nodes), 1);
    const choices = Array.from({ length: most }, (_, i) => most - i).filter((n) => cell(n).height > frame.height + 0.6);
    const columns = choices.sort((a, b) => room(b) - room(a))[0] ?? most;
    for (const dot of dots) {
      const across = Math.max(Math.floor((cell(columns).width - frame.width) / (dot * dotPitch)), 1);
      const row = frame.height + Math.max(Math.ceil(crowd / across), 1) * dot * dotPitch;
      grid = { columns, row, dot, bare, tiles };
      if (row <= cell(columns).height && cell(columns).width >= narrowest) return grid;
    }
  }
  return grid as DotGrid;
}
