package org.apache.kafka.streams.kstream;

import java.util.Map;

/** A stream being split. Each record goes to the first branch whose predicate it matches, and to no other. */
public interface BranchedKStream<K, V> {
    /** See {@link #branch(Predicate, Branched)}. */
    default BranchedKStream<K, V> branch(Predicate<? super K, ? super V> predicate) {
        return branch(predicate, Branched.defaults());
    }

    /** Adds a branch for the matching records that no earlier branch took. */
    BranchedKStream<K, V> branch(Predicate<? super K, ? super V> predicate, Branched<K, V> branched);

    /** See {@link #defaultBranch(Branched)}. */
    default Map<String, KStream<K, V>> defaultBranch() {
        return defaultBranch(Branched.defaults());
    }

    /** Adds a last branch for all remaining records, and returns the branches by name. */
    Map<String, KStream<K, V>> defaultBranch(Branched<K, V> branched);

    /** Drops the remaining records, and returns the branches by name. */
    Map<String, KStream<K, V>> noDefaultBranch();
}
