package io.millrace.runtime;

import io.millrace.group.Endpoints;
import io.millrace.group.ProcessAssignment;
import io.millrace.kafka.Departure;
import io.millrace.kafka.Futures;
import io.millrace.metrics.ClientMetrics;
import io.millrace.plan.Plan;
import io.millrace.runtime.lifecycle.Housekeeper;
import io.millrace.runtime.lifecycle.Lifecycle;
import io.millrace.runtime.lifecycle.Resources;
import io.millrace.runtime.lifecycle.StopWatcher;
import io.millrace.runtime.query.Hosts;
import io.millrace.runtime.query.LocalReplicas;
import io.millrace.runtime.query.Queries;
import io.millrace.runtime.query.StatusReader;
import io.millrace.runtime.worker.GlobalThread;
import io.millrace.runtime.worker.WorkerThread;
import io.millrace.spi.ConsoleService;
import io.millrace.spi.Failure;
import io.millrace.spi.Inspection;
import io.millrace.spi.InstanceView;
import io.millrace.spi.Replicas;
import io.millrace.spi.Snapshot;
import io.millrace.support.Closing;
import io.millrace.task.Whereabouts;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.ClientInstanceIds;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.ThreadMetadata;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One instance of an application: what it owns, its threads, and its way from start to close. Safe for any thread. */
public final class Instance implements InstanceView {
    private static final Logger LOG = LoggerFactory.getLogger(Instance.class);
    /** Keeps a failure that recurs at once from becoming a storm of rebalances. */
    private static final long REPLACEMENT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Resources resources;
    private final Services services;
    private final Lifecycle lifecycle;
    private final LocalReplicas replicas;
    private final StatusReader statusReader;
    private final Housekeeper housekeeper;
    private final ClientMetrics clientMetrics;
    private final Supervisor supervisor = new Supervisor();
    /** Changed only under this object's lock, as is the state. */
    private final List<WorkerThread> workers = new CopyOnWriteArrayList<>();

    private final @Nullable GlobalThread global;
    private final @Nullable ConsoleService console;
    private volatile @Nullable Failure lastFailure;
    private volatile StreamsUncaughtExceptionHandler handler = failure -> StreamThreadExceptionResponse.SHUTDOWN_CLIENT;

    public Instance(
            KafkaStreams owner,
            Plan plan,
            String description,
            StreamsConfig config,
            KafkaClientSupplier supplier,
            Time time) {
        Optional<ConsoleService.Provider> consoles = ConsoleService.providerFor(config);
        this.resources = new Resources(plan, config, supplier, time);
        this.services = resources.services();
        this.lifecycle = new Lifecycle(resources.clientId());
        this.replicas = new LocalReplicas(services);
        this.statusReader = new StatusReader(
                resources.clientId(), services, lifecycle::state, this::describeThreads, () -> lastFailure);
        this.clientMetrics = new ClientMetrics(
                services.environment().metrics(),
                config.getString(StreamsConfig.APPLICATION_ID_CONFIG),
                resources.clientId(),
                services.identity().current(),
                description,
                lifecycle::state,
                () -> (int) workers.stream()
                        .filter(worker -> worker.thread.isAlive() && !worker.isStopping())
                        .count());
        this.housekeeper = new Housekeeper(
                resources.clientId(), services, resources.directory(), resources.admission(), resources.repair());
        try {
            this.global = services.gate().globalsLoaded.isDone()
                    ? null
                    : new GlobalThread(resources.clientId(), services, resources.threads(), this::onGlobalFailure);
            int threads = plan.subtopologies().isEmpty() ? 0 : config.getInt(StreamsConfig.NUM_STREAM_THREADS_CONFIG);
            while (workers.size() < threads) {
                addWorker();
            }
            this.console =
                    consoles.map(provider -> provider.open(owner, this, config)).orElse(null);
        } catch (RuntimeException e) {
            shutDown(State.PENDING_SHUTDOWN, Departure.LEAVE_UNLESS_STATIC);
            lifecycle.awaitEnd(Long.MAX_VALUE);
            throw e;
        }
        if (console != null) {
            services.identity().console = console.address();
            console.serve();
        }
    }

    @Override
    public String clientId() {
        return resources.clientId();
    }

    @Override
    public State state() {
        return lifecycle.state();
    }

    public Queries queries() {
        return new Queries(services, lifecycle::state);
    }

    @Override
    public Plan plan() {
        return services.plan();
    }

    @Override
    public Snapshot snapshot() {
        return statusReader.read();
    }

    @Override
    public Inspection inspect() {
        return statusReader.inspect();
    }

    @Override
    public List<Thread> processingThreads() {
        return workers.stream().map(worker -> worker.thread).toList();
    }

    @Override
    public List<Whereabouts> whereabouts() {
        return statusReader.whereabouts();
    }

    @Override
    public Replicas replicas() {
        return replicas;
    }

    public Hosts hosts() {
        return new Hosts(
                services.plan(),
                services.group().assignment,
                services.group().endpoints,
                services.settings().endpoint());
    }

    @Override
    public Map<String, Endpoints.Hosted> consoles() {
        return services.group().endpoints.byConsole();
    }

    @Override
    public boolean isSettled() {
        ProcessAssignment share = services.group().processAssignment;
        return state() == State.RUNNING && (share == null || share.awaited().isEmpty());
    }

    public void setStateListener(KafkaStreams.@Nullable StateListener listener) {
        lifecycle.setListener(listener);
    }

    public void setFailureHandler(StreamsUncaughtExceptionHandler handler) {
        this.handler = handler;
    }

    public void setRestoreListener(@Nullable StateRestoreListener listener) {
        services.controls().restoreListener = listener;
    }

    public void setStandbyListener(@Nullable StandbyUpdateListener listener) {
        services.controls().standbyListener = listener;
    }

    public void setPaused(boolean paused) {
        services.controls().paused = paused;
    }

    public boolean isPaused() {
        return services.controls().paused;
    }

    @Override
    public Map<MetricName, Metric> metrics() {
        Map<MetricName, Metric> all = new LinkedHashMap<>(services.clients().metrics());
        all.putAll(services.environment().metrics().metrics());
        return Collections.unmodifiableMap(all);
    }

    public ClientInstanceIds clientInstanceIds(Duration timeout) {
        return services.clients().instanceIds(timeout);
    }

    public Set<ThreadMetadata> describeThreads() {
        return workers.stream().map(worker -> worker.describe(clientId())).collect(Collectors.toSet());
    }

    /** Starts the threads, and returns once the global stores, if any, have caught up. */
    public void start() {
        synchronized (this) {
            if (state() != State.CREATED) {
                throw new IllegalStateException("An instance can be started only once. Create a new KafkaStreams.");
            }
            resources.deleteExpiredState();
            lifecycle.moveTo(State.REBALANCING);
            housekeeper.start(IntStream.rangeClosed(
                            workers.size() + 1, resources.homeOfId().highestThread())
                    .boxed()
                    .toList());
            services.timeWatch().start(resources.threads(), clientId() + "-TimeWatch");
            workers.forEach(WorkerThread::start);
            if (global != null) {
                global.thread.start();
            }
        }
        lifecycle.tell();
        Futures.await(services.gate().globalsLoaded.exceptionally(failure -> {
            if (services.gate().globalsLoaded.isCancelled()) {
                return null;
            }
            throw new CompletionException(failure);
        }));
        supervisor.onStateChange();
    }

    public synchronized void cleanUp() {
        if (!state().hasNotStarted() && !state().hasCompletedShutdown()) {
            throw new IllegalStateException("Call cleanUp() before start() or after close().");
        }
        resources.deleteState();
    }

    public Optional<String> addThread() {
        WorkerThread added;
        synchronized (this) {
            if (!state().isRunningOrRebalancing()
                    || services.plan().subtopologies().isEmpty()) {
                return Optional.empty();
            }
            added = addWorker();
            added.start();
        }
        supervisor.onStateChange();
        return Optional.of(added.thread.getName());
    }

    private WorkerThread addWorker() {
        Set<Integer> taken = workers.stream().map(worker -> worker.number).collect(Collectors.toSet());
        return addWorker(IntStream.iterate(1, next -> next + 1)
                .filter(next -> !taken.contains(next))
                .findFirst()
                .orElseThrow());
    }

    private WorkerThread addWorker(int number) {
        resources.homeOfId().noteThread(number);
        WorkerThread worker = new WorkerThread(clientId(), number, services, resources.threads(), supervisor);
        workers.add(worker);
        return worker;
    }

    /** Stops one thread, and another than the caller's if there is one. */
    public Optional<String> removeThread(long timeoutMs) {
        Optional<WorkerThread> chosen;
        synchronized (this) {
            chosen = workers.stream()
                    .filter(worker -> state().isRunningOrRebalancing() && !worker.isStopping())
                    .min(Comparator.comparing(worker -> worker.thread.equals(Thread.currentThread())));
            chosen.ifPresent(worker -> worker.stop(Departure.LEAVE));
        }
        return chosen.map(worker -> {
            Thread thread = worker.thread;
            if (!thread.equals(Thread.currentThread())) {
                try {
                    TimeUnit.MILLISECONDS.timedJoin(thread, timeoutMs);
                } catch (InterruptedException e) {
                    throw new InterruptException(e);
                }
                if (thread.isAlive()) {
                    throw new TimeoutException(
                            "Thread %s did not stop in time, and goes on stopping.".formatted(thread.getName()));
                }
            }
            return thread.getName();
        });
    }

    /** Lets the calling stream thread end without a replacement, unless no other would be left. Returns whether it will. */
    public synchronized boolean retireThisThread() {
        boolean othersGoOn = workers.stream()
                .anyMatch(worker -> !worker.isStopping() && !worker.thread.equals(Thread.currentThread()));
        Optional<WorkerThread> retiring = thisWorker().filter(worker -> othersGoOn);
        retiring.ifPresent(worker -> worker.stop(Departure.LEAVE));
        return retiring.isPresent();
    }

    private synchronized Optional<WorkerThread> thisWorker() {
        return workers.stream()
                .filter(worker -> worker.thread.equals(Thread.currentThread()))
                .findFirst();
    }

    /** Returns whether the instance has stopped. Its own threads, listeners and handlers only set the close going. */
    public boolean close(long timeoutMs, Departure departure) {
        boolean stopped = state().hasCompletedShutdown();
        shutDown(State.PENDING_SHUTDOWN, departure);
        State now = state();
        if (now == State.PENDING_ERROR || now == State.ERROR) {
            // A console outlasts a failure, to show it.
            closeConsole();
        }
        if (stopped) {
            return true;
        }
        return !resources.threads().includeCurrent() && !lifecycle.isInListener() && lifecycle.awaitEnd(timeoutMs);
    }

    private void closeConsole() {
        if (console != null) {
            console.close();
        }
    }

    private void shutDown(State pending, Departure departure) {
        synchronized (this) {
            if (!lifecycle.moveTo(pending)) {
                return;
            }
            workers.forEach(worker -> worker.stop(departure));
            List<Thread> threads = workers.stream().map(worker -> worker.thread).toList();
            resources
                    .threads()
                    .create(
                            clientId() + "-CloseThread",
                            () -> windUp(threads, pending == State.PENDING_ERROR ? State.ERROR : State.NOT_RUNNING))
                    .start();
        }
        lifecycle.tell();
    }

    private void windUp(List<Thread> threads, State end) {
        try {
            services.gate().globalsLoaded.cancel(false);
            housekeeper.stop();
            StopWatcher watcher = new StopWatcher(clientId(), services.clients());
            for (Thread thread : threads) {
                watcher.awaitEnd(thread);
            }
            if (global != null) {
                global.stop();
                watcher.awaitEnd(global.thread);
            }
            Closing.all(null, global == null ? List.of(resources::close) : List.of(global::close, resources::close));
        } catch (InterruptedException | RuntimeException e) {
            LOG.error("{} could not release all that it held.", clientId(), loggable(e));
        } finally {
            if (end == State.NOT_RUNNING) {
                closeConsole();
            }
            lifecycle.moveTo(end);
            lifecycle.tell();
        }
    }

    private void onGlobalFailure(Throwable failure) {
        services.gate().globalsLoaded.completeExceptionally(asStreamsFailure(failure));
        // The other threads hold on to the global stores, so this one cannot be replaced.
        respond(failure, false);
    }

    private static Throwable asStreamsFailure(Throwable failure) {
        return failure instanceof StreamsException || failure instanceof Error
                ? failure
                : new StreamsException(failure);
    }

    private Throwable loggable(Throwable failure) {
        return services.environment().redaction().of(failure);
    }

    /** Returns whether the thread that failed is to be replaced. */
    private boolean respond(Throwable thrown, boolean replaceable) {
        Throwable failure = asStreamsFailure(thrown);
        String thread = Thread.currentThread().getName();
        if (state().hasStartedOrFinishedShuttingDown()) {
            LOG.warn(
                    "{} failed while the instance was stopping: {}",
                    thread,
                    loggable(failure).toString());
            return false;
        }
        lastFailure = Failure.of(failure, services.clock().getAsLong());
        StreamThreadExceptionResponse response = StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        try {
            response = Objects.requireNonNull(handler.handle(failure), "The uncaught-exception handler returned null.");
        } catch (Throwable e) {
            LOG.error("The uncaught-exception handler failed.", loggable(e));
        }
        if (response == StreamThreadExceptionResponse.REPLACE_THREAD && replaceable) {
            boolean ends = thisWorker().filter(WorkerThread::isStopping).isPresent();
            LOG.error("{} failed, and {}.", thread, ends ? "ends" : "is replaced", loggable(failure));
            return true;
        }
        boolean everywhere = response == StreamThreadExceptionResponse.SHUTDOWN_APPLICATION;
        if (!state().hasStartedOrFinishedShuttingDown() || everywhere) {
            LOG.error(
                    "{} failed, so {}.",
                    thread,
                    everywhere ? "all instances of the application stop" : "this instance stops",
                    loggable(failure));
        }
        if (everywhere) {
            services.group().announcesShutdown = true;
        }
        shutDown(State.PENDING_ERROR, Departure.LEAVE_UNLESS_STATIC);
        return false;
    }

    private final class Supervisor implements WorkerThread.Owner {
        @Override
        public void onStateChange() {
            synchronized (Instance.this) {
                if (state().isRunningOrRebalancing()) {
                    boolean running = services.gate().hasGlobals()
                            && workers.stream().allMatch(worker -> worker.isRunning() || worker.isStopping());
                    lifecycle.moveTo(running ? State.RUNNING : State.REBALANCING);
                }
            }
            lifecycle.tell();
        }

        @Override
        public boolean onFailure(Throwable failure) {
            clientMetrics.threadFailed();
            // A replacement would take the static id back from the process that has it now.
            boolean fenced = Futures.causedBy(failure, FencedInstanceIdException.class);
            return respond(failure, !fenced && !services.gate().profile.isCompletedExceptionally());
        }

        @Override
        public void onShutdownRequest() {
            if (state().isRunningOrRebalancing()) {
                LOG.error(
                        "{} stops, because another instance failed and its handler chose SHUTDOWN_APPLICATION. That instance's log has the cause.",
                        clientId());
            }
            shutDown(State.PENDING_ERROR, Departure.LEAVE_UNLESS_STATIC);
        }

        @Override
        public void onEnd(WorkerThread thread, boolean replace) {
            if (replace) {
                onStateChange();
                LockSupport.parkNanos(REPLACEMENT_PAUSE_NANOS);
            }
            try {
                synchronized (Instance.this) {
                    workers.remove(thread);
                    if (replace && !thread.isStopping()) {
                        // The number names its static member and its transactions, which the replacement takes over.
                        addWorker(thread.number).start();
                    }
                }
                onStateChange();
            } catch (RuntimeException e) {
                LOG.error("{} could not be replaced, so this instance stops.", thread.thread.getName(), e);
                shutDown(State.PENDING_ERROR, Departure.LEAVE_UNLESS_STATIC);
            }
        }
    }
}
