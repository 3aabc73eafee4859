// Draws shapes on a canvas: places are in cells of the map, and sizes in pixels.

const SMALLEST_MARK = 15; // pixels to the side of the cell that marks are sized for, however small the real ones are
const MARGIN = 7; // pixels round the map, for marks that overhang it

// Match a canvas to its size on screen, clear it, and return a context that draws in CSS pixels.
function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(context, { lineCap: "round", lineJoin: "round", textBaseline: "middle" });
}

// The least of 1, 2, 5, 10, 20... (or 0.1, 0.2...) that is at least so much.
const roundUp = (least) => [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((each) => each >= least);

class Pen {
  // Fit the map's box to the canvas, then zoom in on a place, as far as the map's edges allow.
  constructor(canvas, { box, metres }, zoom, place) {
    const room = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(side - 2 * MARGIN, 1));
    const cells = [box[2] - box[0], box[3] - box[1]];
    this.context = freshContext(canvas);
    this.scale = Math.min(room[0] / cells[0], room[1] / cells[1]) * zoom;
    this.unit = Math.max(metres ? 0 : this.scale, Math.min(SMALLEST_MARK, Math.max(...room) / 30));
    const size = cells.map((count, axis) => Math.min(count * this.scale, room[axis]));
    const half = size.map((side) => side / this.scale / 2);
    this.centre = place.map((at, axis) => clamp(at + 0.5, box[axis] + half[axis], box[axis + 2] - half[axis]) - 0.5);
    this.origin = this.centre.map((at, axis) => MARGIN + room[axis] / 2 - (at + 0.5) * this.scale);
    this.frame = [...size.map((side, axis) => MARGIN + (room[axis] - side) / 2), ...size].map(Math.round); // clips sooner
  }

  point([x, y]) {
    return [this.origin[0] + (x + 0.5) * this.scale, this.origin[1] + (y + 0.5) * this.scale];
  }

  // Fill or stroke the path that `outline` makes, with other canvas settings for that path alone.
  paint(settings, outline) {
    const { context } = this;
    context.save();
    Object.assign(context, settings).beginPath();
    outline(context);
    if (settings.fillStyle) context.fill();
    if (settings.strokeStyle) context.stroke();
    context.restore();
  }

  discs(places, radius, settings) {
    this.paint(settings, (context) => {
      for (const [x, y] of places.map((place) => this.point(place))) {
        context.moveTo(x + radius, y);
        context.arc(x, y, radius, 0, 2 * Math.PI);
      }
    });
  }

  square(place, half, turn, settings) {
    this.paint(settings, (context) => {
      context.translate(...this.point(place));
      context.rotate(turn);
      context.roundRect(-half, -half, 2 * half, 2 * half, half / 4);
    });
  }

  line(places, settings) {
    this.paint(settings, (context) => places.forEach((place) => context.lineTo(...this.point(place))));
  }

  write(text, [x, y], font, fillStyle) {
    Object.assign(this.context, { font, fillStyle, textAlign: "center" }).fillText(text, x, y);
  }
}
