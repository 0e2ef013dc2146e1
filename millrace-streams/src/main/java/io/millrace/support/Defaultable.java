package io.millrace.support;

/**
 * A serde, serializer or deserializer of ours that wraps one which the user may have left to the configuration.
 *
 * @param <T> the serde, serializer or deserializer type
 */
public interface Defaultable<T> {
    /** A copy with every part settled. One topology may run under several configurations, so this one is unchanged. */
    T withDefaults(DefaultSerdes defaults);
}
