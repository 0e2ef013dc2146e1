package io.millrace.conformance.broker;

/** The two guarantees under which state is exact. */
enum Guarantee {
    DEFAULT,
    EXACTLY_ONCE;

    void applyTo(Scene scene) {
        if (this == EXACTLY_ONCE) {
            scene.settings.put("processing.guarantee", "exactly_once_v2");
        }
    }
}
