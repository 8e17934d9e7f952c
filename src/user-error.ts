/** A fault that the user can mend. The command line prints its message, and no stack trace. */
export class UserError extends Error {
  override readonly name = 'UserError';
}
