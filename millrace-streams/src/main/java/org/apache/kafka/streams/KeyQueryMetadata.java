package org.apache.kafka.streams;

import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.streams.state.HostInfo;

/** The partition of a store that holds a key, and the instances that host it. */
public class KeyQueryMetadata {
    /** The answer while the hosts are unknown, as during a rebalance. */
    public static final KeyQueryMetadata NOT_AVAILABLE =
            new KeyQueryMetadata(HostInfo.unavailable(), Collections.emptySet(), -1);

    private final HostInfo activeHost;
    private final Set<HostInfo> standbyHosts;
    private final int partition;

    public KeyQueryMetadata(HostInfo activeHost, Set<HostInfo> standbyHosts, int partition) {
        this.activeHost = activeHost;
        this.standbyHosts = standbyHosts;
        this.partition = partition;
    }

    public HostInfo activeHost() {
        return activeHost;
    }

    public Set<HostInfo> standbyHosts() {
        return standbyHosts;
    }

    public int partition() {
        return partition;
    }

    /** @deprecated Use {@link #activeHost}. */
    @Deprecated
    public HostInfo getActiveHost() {
        return activeHost;
    }

    /** @deprecated Use {@link #standbyHosts}. */
    @Deprecated
    public Set<HostInfo> getStandbyHosts() {
        return standbyHosts;
    }

    /** @deprecated Use {@link #partition}. */
    @Deprecated
    public int getPartition() {
        return partition;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof KeyQueryMetadata that
                && Objects.equals(activeHost, that.activeHost)
                && Objects.equals(standbyHosts, that.standbyHosts)
                && partition == that.partition;
    }

    @Override
    public int hashCode() {
        return Objects.hash(activeHost, standbyHosts, partition);
    }

    @Override
    public String toString() {
        return "KeyQueryMetadata {activeHost=" + activeHost + ", standbyHosts=" + standbyHosts + ", partition="
                + partition + "}";
    }
}
