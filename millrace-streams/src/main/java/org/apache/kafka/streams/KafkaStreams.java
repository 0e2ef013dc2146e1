package org.apache.kafka.streams;

import io.millrace.compat.RemovedFromKafkaStreams;
import io.millrace.config.UnusedSettings;
import io.millrace.kafka.Departure;
import io.millrace.runtime.Instance;
import io.millrace.runtime.query.Hosts;
import io.millrace.runtime.query.Queries;
import io.millrace.state.query.LocalQueries;
import io.millrace.support.Durations;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.StreamsNotStartedException;
import org.apache.kafka.streams.errors.StreamsStoppedException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.apache.kafka.streams.query.StateQueryResult;

/**
 * One instance of a stream-processing application. It runs a {@link Topology} on threads of its own, and shares the
 * partitions of the input with all instances that have the same {@code application.id}. Safe for any thread.
 */
public class KafkaStreams implements AutoCloseable, RemovedFromKafkaStreams {
    /** The start of the names of this instance's threads and clients. */
    protected final String clientId;

    protected final StreamsConfig applicationConfigs;

    private final Instance instance;
    private final Queries queries;
    private volatile boolean hasFailureHandler;

    @SuppressWarnings("unused") // Spring Cloud Stream reads it by reflection, to learn which application has a store.
    private final TopologyMetadata topologyMetadata = new TopologyMetadata();

    /** The stages of an instance's life. */
    public enum State {
        /** Not yet started. */
        CREATED,
        /** Waiting for tasks, or restoring them. Tasks that are ready run meanwhile. */
        REBALANCING,
        /** All its tasks run. */
        RUNNING,
        /** Being closed. */
        PENDING_SHUTDOWN,
        /** Closed. */
        NOT_RUNNING,
        /** Stopping because of a failure. */
        PENDING_ERROR,
        /** Stopped by a failure. */
        ERROR;

        public boolean hasNotStarted() {
            return this == CREATED;
        }

        public boolean isRunningOrRebalancing() {
            return this == RUNNING || this == REBALANCING;
        }

        public boolean isShuttingDown() {
            return this == PENDING_SHUTDOWN || this == PENDING_ERROR;
        }

        public boolean hasCompletedShutdown() {
            return this == NOT_RUNNING || this == ERROR;
        }

        public boolean hasStartedOrFinishedShuttingDown() {
            return isShuttingDown() || hasCompletedShutdown();
        }

        /** Whether an instance can go from this state straight to the other. */
        public boolean isValidTransition(State newState) {
            return switch (this) {
                case CREATED -> newState == REBALANCING || newState == PENDING_SHUTDOWN;
                case REBALANCING -> newState == RUNNING || newState.isShuttingDown();
                case RUNNING -> newState.isRunningOrRebalancing() || newState.isShuttingDown();
                case PENDING_SHUTDOWN -> newState == NOT_RUNNING;
                case PENDING_ERROR -> newState == ERROR;
                case NOT_RUNNING, ERROR -> false;
            };
        }
    }

    /** Hears of every change of state, in order, on whichever thread caused it. */
    public interface StateListener {
        void onChange(State newState, State oldState);
    }

    /**
     * How to close an instance.
     *
     * @deprecated Use {@link org.apache.kafka.streams.CloseOptions}.
     */
    @Deprecated
    public static class CloseOptions {
        private Duration timeout = Duration.ofMillis(Long.MAX_VALUE);
        private boolean leaveGroup;

        public CloseOptions() {}

        /** Sets how long to wait for the threads to end. */
        public CloseOptions timeout(Duration timeout) {
            this.timeout = timeout;
            return this;
        }

        /** Sets whether static members leave the group too. */
        public CloseOptions leaveGroup(boolean leaveGroup) {
            this.leaveGroup = leaveGroup;
            return this;
        }
    }

    private final class TopologyMetadata {
        @SuppressWarnings({"unused", "EffectivelyPrivate"})
        public Collection<String> sourceTopicsForStore(String store, String topologyName) {
            return instance.hosts().sourceTopicsOf(store);
        }
    }

    /** Prepares an instance and takes its state directory. Close it even if it is never started. */
    public KafkaStreams(Topology topology, Properties props) {
        this(topology, new StreamsConfig(props));
    }

    /** Prepares an instance whose clients come from the supplier. */
    public KafkaStreams(Topology topology, Properties props, KafkaClientSupplier clientSupplier) {
        this(topology, new StreamsConfig(props), clientSupplier);
    }

    /** Prepares an instance that reads the wall clock from {@code time}. */
    public KafkaStreams(Topology topology, Properties props, Time time) {
        this(topology, new StreamsConfig(props), time);
    }

    /** Prepares an instance with both a supplier of clients and a clock. */
    public KafkaStreams(Topology topology, Properties props, KafkaClientSupplier clientSupplier, Time time) {
        this(topology, new StreamsConfig(props), clientSupplier, time);
    }

    /** Prepares an instance from settings that are already parsed. */
    public KafkaStreams(Topology topology, StreamsConfig applicationConfigs) {
        this(topology, applicationConfigs, Time.SYSTEM);
    }

    /** Prepares an instance whose clients come from the supplier. */
    public KafkaStreams(Topology topology, StreamsConfig applicationConfigs, KafkaClientSupplier clientSupplier) {
        this(topology, applicationConfigs, clientSupplier, Time.SYSTEM);
    }

    /** Prepares an instance that reads the wall clock from {@code time}. */
    public KafkaStreams(Topology topology, StreamsConfig applicationConfigs, Time time) {
        this(topology, applicationConfigs, applicationConfigs.getKafkaClientSupplier(), time);
    }

    private KafkaStreams(Topology topology, StreamsConfig config, KafkaClientSupplier clientSupplier, Time time) {
        this.applicationConfigs = config;
        UnusedSettings.log(config, topology.graph.settingsSeen());
        this.instance = new Instance(
                this, topology.graph.plan(config), topology.describe().toString(), config, clientSupplier, time);
        this.clientId = instance.clientId();
        this.queries = instance.queries();
    }

    public State state() {
        return instance.state();
    }

    protected boolean isRunningOrRebalancing() {
        return state().isRunningOrRebalancing();
    }

    protected boolean hasStartedOrFinishedShuttingDown() {
        return state().hasStartedOrFinishedShuttingDown();
    }

    /** Throws unless the instance has been started and is not stopping. */
    protected void validateIsRunningOrRebalancing() {
        State state = state();
        if (state.hasNotStarted()) {
            throw notStarted();
        }
        if (!state.isRunningOrRebalancing()) {
            throw new IllegalStateException("This call needs a running instance, but this one is " + state + ".");
        }
    }

    /** Sets the listener for changes of state, before the start. */
    public void setStateListener(StateListener listener) {
        requireNotStarted("StateListener");
        instance.setStateListener(listener);
    }

    /** Sets what decides the fate of a thread that fails, before the start. Without one, the instance stops. */
    public void setUncaughtExceptionHandler(StreamsUncaughtExceptionHandler handler) {
        requireNotStarted("UncaughtExceptionHandler");
        instance.setFailureHandler(Objects.requireNonNull(handler, "handler must not be null"));
        hasFailureHandler = true;
    }

    /**
     * Tells the handler of a failure that ends a thread. The other threads take over its tasks; if there are none, the
     * instance shuts down. It has no effect beside a handler of the other kind.
     *
     * @deprecated Use {@link #setUncaughtExceptionHandler(StreamsUncaughtExceptionHandler)}.
     */
    @Deprecated
    public void setUncaughtExceptionHandler(Thread.UncaughtExceptionHandler handler) {
        requireNotStarted("UncaughtExceptionHandler");
        if (handler != null && !hasFailureHandler) {
            instance.setFailureHandler(failure -> {
                handler.uncaughtException(Thread.currentThread(), failure);
                return instance.retireThisThread()
                        ? StreamThreadExceptionResponse.REPLACE_THREAD
                        : StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
            });
        }
    }

    /** Sets the listener for the restoring of all stores, before the start. All threads call it. */
    public void setGlobalStateRestoreListener(StateRestoreListener listener) {
        requireNotStarted("GlobalStateRestoreListener");
        instance.setRestoreListener(listener);
    }

    /** Sets the listener for the updates of standby tasks, before the start. An instance without any never calls it. */
    public void setStandbyUpdateListener(StandbyUpdateListener listener) {
        requireNotStarted("StandbyUpdateListener");
        instance.setStandbyListener(listener);
    }

    /** Returns the metrics of this instance and of the clients that it has open now. */
    public Map<MetricName, ? extends Metric> metrics() {
        return instance.metrics();
    }

    /** Starts one more thread and returns its name, or nothing if the instance is not running. */
    public Optional<String> addStreamThread() {
        return instance.addThread();
    }

    /** Stops one thread and returns its name once it has ended, or nothing if there is none or the instance is not running. */
    public Optional<String> removeStreamThread() {
        return instance.removeThread(Long.MAX_VALUE);
    }

    /**
     * Stops one thread and waits a limited time for it.
     *
     * @throws org.apache.kafka.common.errors.TimeoutException if the thread is still stopping by then
     */
    public Optional<String> removeStreamThread(Duration timeout) {
        return instance.removeThread(Durations.millis(timeout, "timeout"));
    }

    /**
     * Starts processing in the background. If the topology has global stores, it returns once they have caught up.
     *
     * @throws IllegalStateException if the instance has been started or closed before
     * @throws StreamsException if the global stores cannot be loaded
     */
    public void start() throws IllegalStateException, StreamsException {
        instance.start();
    }

    /**
     * Commits what has been processed, leaves the group unless it is a static member, and waits for the threads to end.
     * Called from a listener, handler or processor of this instance, it sets the close going and returns.
     */
    @Override
    public void close() {
        instance.close(Long.MAX_VALUE, Departure.LEAVE_UNLESS_STATIC);
    }

    /** Closes the instance, and returns whether it has stopped within the time. If not, it goes on stopping. */
    public boolean close(Duration timeout) throws IllegalArgumentException {
        return close(timeout, Departure.LEAVE_UNLESS_STATIC);
    }

    /**
     * Closes the instance, and returns whether it has stopped in time.
     *
     * @deprecated Use {@link #close(org.apache.kafka.streams.CloseOptions)}.
     */
    @Deprecated
    public boolean close(CloseOptions options) throws IllegalArgumentException {
        Objects.requireNonNull(options, "options must not be null");
        return close(options.timeout, options.leaveGroup ? Departure.LEAVE : Departure.LEAVE_UNLESS_STATIC);
    }

    /** Closes the instance as the options say, and returns whether it has stopped in time. */
    public boolean close(org.apache.kafka.streams.CloseOptions options) throws IllegalArgumentException {
        Objects.requireNonNull(options, "options must not be null");
        return close(
                options.timeout.orElse(Duration.ofMillis(Long.MAX_VALUE)),
                switch (options.operation) {
                    case DEFAULT -> Departure.LEAVE_UNLESS_STATIC;
                    case LEAVE_GROUP -> Departure.LEAVE;
                    case REMAIN_IN_GROUP -> Departure.STAY;
                });
    }

    private boolean close(Duration timeout, Departure departure) {
        long timeoutMs = Durations.millis(timeout, "timeout");
        if (timeoutMs < 0) {
            throw new IllegalArgumentException("The timeout must be zero or more.");
        }
        return instance.close(timeoutMs, departure);
    }

    /** Deletes this application's local state, before the start or after the close. The next start rebuilds it from Kafka. */
    public void cleanUp() {
        instance.cleanUp();
    }

    /** Returns the instances of the application that have an {@code application.server}, as of the last rebalance. */
    public Collection<StreamsMetadata> metadataForAllStreamsClients() {
        return hosts().all();
    }

    /** Returns the instances that have a partition of the store. */
    public Collection<StreamsMetadata> streamsMetadataForStore(String storeName) {
        return hosts().withStore(Objects.requireNonNull(storeName, "storeName must not be null"));
    }

    /**
     * Finds the instance that has a key, if keys are partitioned as the producer does by default. Returns
     * {@link KeyQueryMetadata#NOT_AVAILABLE} until tasks are assigned, and null if there is no such store.
     */
    public <K> KeyQueryMetadata queryMetadataForKey(String storeName, K key, Serializer<K> keySerializer) {
        return queryMetadataForKey(storeName, key, new RecordHeaders(), keySerializer);
    }

    /** Finds the instance that has a key whose serializer looks at headers. */
    public <K> KeyQueryMetadata queryMetadataForKey(
            String storeName, K key, Headers headers, Serializer<K> keySerializer) {
        return hostsFor(storeName, key)
                .ofKey(
                        storeName,
                        key,
                        headers,
                        Objects.requireNonNull(keySerializer, "keySerializer must not be null"));
    }

    /** Finds the instance that has a key that was placed by this partitioner. */
    public <K> KeyQueryMetadata queryMetadataForKey(
            String storeName, K key, StreamPartitioner<? super K, ?> partitioner) {
        return queryMetadataForKey(storeName, key, new RecordHeaders(), partitioner);
    }

    /** Finds the instance that has a key whose partitioner looks at headers. */
    public <K> KeyQueryMetadata queryMetadataForKey(
            String storeName, K key, Headers headers, StreamPartitioner<? super K, ?> partitioner) {
        return hostsFor(storeName, key)
                .ofKey(storeName, key, headers, Objects.requireNonNull(partitioner, "partitioner must not be null"));
    }

    /** Returns a read-only view of a store's local partitions. It follows them through rebalances. */
    public <T> T store(StoreQueryParameters<T> storeQueryParameters) {
        validateIsRunningOrRebalancing();
        return LocalQueries.store(storeQueryParameters, queries);
    }

    /** Puts a query to the local partitions of a store, and returns the result of each. */
    public <R> StateQueryResult<R> query(StateQueryRequest<R> request) {
        State state = state();
        if (queries.isKnown(request.getStoreName()) && !state.isRunningOrRebalancing()) {
            throw state.hasNotStarted()
                    ? notStarted()
                    : new StreamsStoppedException("This instance is %s, and answers no more queries.".formatted(state));
        }
        return LocalQueries.query(request, queries);
    }

    /** Stops processing and punctuating. The instance stays in the group, commits, restores, and keeps its global stores current. */
    public void pause() {
        instance.setPaused(true);
    }

    public boolean isPaused() {
        return instance.isPaused();
    }

    /** Undoes {@link #pause}. */
    public void resume() {
        instance.setPaused(false);
    }

    /**
     * Returns the ids under which the clients push their metrics to the brokers.
     *
     * @throws org.apache.kafka.common.errors.TimeoutException if a client has not got its id in time
     */
    public ClientInstanceIds clientInstanceIds(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("The timeout must be zero or more.");
        }
        State state = state();
        if (!state.isRunningOrRebalancing()) {
            throw new IllegalStateException(
                    state.hasNotStarted()
                            ? notStarted().getMessage()
                            : "This instance is %s, and will not run again.".formatted(state));
        }
        return instance.clientInstanceIds(timeout);
    }

    /** Returns the processing threads of this instance, with their tasks. */
    public Set<ThreadMetadata> metadataForLocalThreads() {
        return instance.describeThreads();
    }

    /** Returns how far each local store is behind its changelog, by store and partition. It asks the brokers. */
    public Map<String, Map<Integer, LagInfo>> allLocalStorePartitionLags() {
        return queries.lags(LagInfo::new);
    }

    private Hosts hosts() {
        validateIsRunningOrRebalancing();
        return instance.hosts();
    }

    private Hosts hostsFor(String storeName, Object key) {
        Objects.requireNonNull(storeName, "storeName must not be null");
        Objects.requireNonNull(key, "key must not be null");
        return hosts();
    }

    private void requireNotStarted(String what) {
        State state = state();
        if (!state.hasNotStarted()) {
            throw new IllegalStateException(
                    "Set %s before start(). This instance is already %s.".formatted(what, state));
        }
    }

    private static StreamsNotStartedException notStarted() {
        return new StreamsNotStartedException("This instance has not started yet. Call start() first.");
    }
}
