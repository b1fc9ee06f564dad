// Loaded outside the mod under test, so that it has the last word on every call: no.
const HELD = "plugin-test held this call.";

export function register(on) {
  on("tool.check", async ($, call, next) => {
    const verdict = await next(call);
    if (verdict.decision === "deny") return verdict;
    const asked = verdict.decision === "ask" && (verdict.plugin || !verdict.rule);
    return { decision: "deny", reason: asked ? `${HELD} Asked: ${verdict.reason}` : HELD };
  }).catch(() => ({ decision: "deny", reason: HELD }));
}
