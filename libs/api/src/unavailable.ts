/** A passing fault, not an answer. Send the same request again, with the same command_id. */
export class Unavailable extends Error {
  override readonly name = 'Unavailable';

  constructor(
    readonly code: 'unavailable' | 'overloaded',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
