/** Why there is no verdict. The message is recorded, so it never repeats what the endpoint sent. */
export class ModelFailure extends Error {
  override readonly name = 'ModelFailure';

  /** @param retryAfterMs Set if another attempt may succeed: the least wait before it. */
  constructor(
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}
