// Draws what lies under the action: the floor, its walls and rubble, the fog, and a scale.

const MEMORY_TICKS = 120; // how long a place takes to dim once it is out of sight

class Ground {
  constructor(game, replay, theme) {
    Object.assign(this, { game, replay, theme });
    const { width, height } = replay.terrain;
    this.walls = new OffscreenCanvas(width, height);
    const context = this.walls.getContext("2d");
    context.drawImage(replay.terrain, 0, 0);
    Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: theme.wall }); // inks the stencil
    context.fillRect(0, 0, width, height);
    if (game.sight) this.fog = { canvas: new OffscreenCanvas(width, height), image: new ImageData(width, height) };
  }

  draw(pen, tick, withFog) {
    const { game, replay, theme } = this;
    const { context, scale, origin, frame } = pen;
    const [left, top, width, height] = frame;
    context.save();
    context.fillStyle = theme.floor;
    context.fillRect(...frame);
    context.beginPath();
    context.rect(...frame);
    context.clip();
    if (scale >= 9 && !replay.metres) {
      context.fillStyle = `${theme.wall}14`;
      for (let x = origin[0] % scale; x < left + width; x += scale) context.fillRect(x, top, 1, height);
      for (let y = origin[1] % scale; y < top + height; y += scale) context.fillRect(left, y, width, 1);
    }
    const sheets = [this.walls];
    // Fog hides the walls only from a robot that has no map.
    if (this.fog && withFog) sheets.splice(game.mapped ? 0 : 1, 0, this.fogAt(tick));
    const pixel = scale * replay.merged;
    for (const sheet of sheets) {
      // Smoothing keeps walls that are thinner than a pixel from vanishing.
      context.imageSmoothingEnabled = sheet === this.walls && pixel * devicePixelRatio < 1;
      context.imageSmoothingQuality = "medium";
      context.drawImage(sheet, ...origin, sheet.width * pixel, sheet.height * pixel);
    }
    for (const { corners } of game.rubble.filter((heap) => heap.tick <= tick)) {
      pen.line([...corners, corners[0]], { fillStyle: theme.wall, strokeStyle: theme.obstacle, lineWidth: 1.5 });
    }
    pen.paint({ strokeStyle: theme.wall, lineWidth: 2 }, () => context.rect(...frame));
    context.restore();
    this.drawScale(pen);
  }

  // Thick where the robots have never looked, and thin where they have not looked of late.
  fogAt(tick) {
    const { fog } = this;
    const { sight } = this.game;
    if (fog.tick !== tick) {
      const pixels = new Int32Array(fog.image.data.buffer);
      const [red, green, blue] = this.theme.fog.match(/\w\w/g).map((digits) => parseInt(digits, 16));
      const haze = (opacity) => (opacity << 24) | (blue << 16) | (green << 8) | red;
      const [never, stale] = [haze(215), haze(sight.fades ? 100 : 0)];
      const { firstSeen } = sight;
      for (let i = 0; i < pixels.length; i++) pixels[i] = firstSeen[i] > tick ? never : stale;
      for (let age = Math.min(MEMORY_TICKS, tick); sight.fades && age >= 0; age--) {
        sight.fill(pixels, tick - age, haze(age && 40 + (60 * age) / MEMORY_TICKS));
      }
      fog.canvas.getContext("2d").putImageData(fog.image, 0, 0);
      fog.tick = tick;
    }
    return fog.canvas;
  }

  // In metres if the map's cells have a size, and otherwise in cells.
  drawScale(pen) {
    const { theme, replay } = this;
    const [left, top, width, height] = pen.frame;
    const pixels = pen.scale / (replay.resolution ?? 1); // to a unit
    const units = roundUp(Math.max(30 / pixels, replay.resolution ?? 1));
    const text = `${+units.toPrecision(1)} ${replay.resolution ? "m" : units === 1 ? "cell" : "cells"}`;
    const font = (pen.context.font = theme.font(0.75));
    const [bar, words] = [units * pixels, pen.context.measureText(text).width];
    const [x, y] = [left + width - bar - words - 16, top + height - 0.5 * theme.rem - 3];
    pen.paint({ fillStyle: theme.card, globalAlpha: 0.85 }, (context) => {
      context.roundRect(x - 4, y - 0.5 * theme.rem, words + bar + 17, theme.rem, 3);
    });
    pen.write(text, [x + words / 2, y + 1], font, theme.ink);
    pen.context.fillRect(x + words + 7, y - 1, bar, 3);
  }
}
