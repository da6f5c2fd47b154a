/** The user's attached images, made ready for a model that can see. */

import { messageOf } from "../../base/user-error.ts";
import type { Picture } from "../../context/blocks.ts";
import { shareOf } from "../../context/budget.ts";
import type { Model } from "../inference/model.ts";
import type { RunContext } from "../run-context.ts";
import { artifactInSession } from "../session.ts";

const IMAGE_NAME = /\.(png|jpe?g|webp|gif|bmp)$/i;
const MAX_PIXELS = 64e6;
/** Qwen's vision models, the costliest in common use, spend a token on each square of 28 pixels. */
const BYTES_A_PIXEL = 3.4 / 28 ** 2;

export class Images {
  /** The images as they are sent, by size and name. */
  readonly #pictures = new Map<string, Promise<Picture | undefined>>();
  /** The models whose server has refused images. */
  readonly #modelsWithoutVision = new Set<string>();

  constructor(private readonly run: RunContext) {}

  /** Each attached image by name: the picture, or undefined if this model is not shown it. The latest come first for room. */
  async shownTo({ info, budget }: Model): Promise<Map<string, Picture | undefined>> {
    const artifacts = this.run.log
      .syncSession()
      .concat(this.run.task)
      .flatMap(({ artifacts }) => [...artifacts]);
    const names = [...new Set(artifacts.flatMap(([name, { step }]) => (!step && IMAGE_NAME.test(name) ? name : [])))];
    const images = new Map<string, Picture | undefined>(names.map((name) => [name, undefined]));
    if (names.length === 0 || this.#modelsWithoutVision.has(info.name)) return images;
    if ((this.run.settings.vision ?? info.sees) === false) {
      this.run.warnOnce(
        `${info.name} cannot see images, so it is told only their names. Describe them, or use a vision model.`,
      );
      return images;
    }
    const side = budget.window >= 24_000 ? 1280 : budget.window >= 12_000 ? 896 : 560;
    let room = shareOf(budget, "images");
    for (const name of names.toReversed()) {
      const picture = await this.#pictures.getOrInsertComputed(`${side} ${name}`, () => prepare(this.run, name, side));
      if (!picture) continue;
      room -= picture.bytes;
      if (room >= 0) images.set(name, picture);
      else this.run.warnOnce(`The window has no room for the image ${name}, so it is left out. Attach fewer images.`);
    }
    return images;
  }

  refusedBy(model: string, cause: string): void {
    this.#modelsWithoutVision.add(model);
    this.run.warnOnce(`${model} is told only the names of the images, since a request with them failed: ${cause}`);
  }
}

/** Scales an image down, and encodes it as PNG or JPEG, which every server reads. That also drops its metadata. */
async function prepare(run: RunContext, name: string, side: number): Promise<Picture | undefined> {
  try {
    const image = Bun.file(artifactInSession(run, name)).image({ maxPixels: MAX_PIXELS });
    const { format } = await image.metadata();
    image.resize(side, side, { fit: "inside", withoutEnlargement: true });
    const url = await (format === "jpeg" ? image.jpeg({ quality: 85 }) : image.png()).dataurl();
    const { width, height } = image;
    return { url, width, height, bytes: Math.ceil(width * height * BYTES_A_PIXEL) };
  } catch (error) {
    run.warnOnce(`${name} cannot be read as an image (${messageOf(error)}). Attach a PNG or a JPEG.`);
    return undefined;
  }
}
