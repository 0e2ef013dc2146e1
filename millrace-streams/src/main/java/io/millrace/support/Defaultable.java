package io.millrace.support;

/**
 * A serde, serializer, deserializer or partitioner of ours that rests on a serde which the user may have left to the configuration.
 *
 * @param <T> the serde, serializer or deserializer type, or an {@code Optional} of the partitioner type
 */
public interface Defaultable<T> {
    /** A copy with every part settled. One topology may run under several configurations, so this one is unchanged. */
    T withDefaults(DefaultSerdes defaults);
}
