/** For a screen that a failure has shown to be out of date. Unlike `go`, it leaves the failure's notice standing. */
export const redraw = () => dispatchEvent(new Event("hashchange"));
