package io.millrace.runtime.lifecycle;

import io.millrace.guard.Guard;
import io.millrace.kafka.InputBudget;
import io.millrace.kafka.KafkaClients;
import io.millrace.metrics.MetricsRegistry;
import io.millrace.plan.Plan;
import io.millrace.plan.PlannedStore;
import io.millrace.runtime.Services;
import io.millrace.runtime.thread.InstanceThreads;
import io.millrace.state.StateBackend;
import io.millrace.state.custom.CrashPolicy;
import io.millrace.state.memory.StateSettings;
import io.millrace.state.memory.TieredBackend;
import io.millrace.support.Closing;
import io.millrace.task.TaskEnvironment;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.TopologyException;

/** What an instance holds from its creation to its close: its directory, metrics, state backend and clients. */
public final class Resources implements AutoCloseable {
    private static final String JMX_PREFIX = "kafka.streams";
    /** They write stores to disk and close them. Their queue holds at most one write for each store, and then its close. */
    private static final int STORE_WRITERS = 4;

    private final StreamsConfig config;
    private final boolean keepsFiles;
    private final StateDirectory directory;
    private final StateDirectory homeOfId;
    private final String clientId;
    private final InstanceThreads threads = new InstanceThreads();
    private final Services services;
    private final Admission admission;
    private final DirectoryRepair repair;

    /** Last opened first. */
    private final Deque<Runnable> closers = new ArrayDeque<>();

    public Resources(Plan plan, StreamsConfig config, KafkaClientSupplier supplier, Time time) {
        if (plan.subtopologies().isEmpty() && plan.global().nodes().isEmpty()) {
            throw new TopologyException("The topology reads nothing. Give it a source topic or a global table.");
        }
        this.config = config;
        this.keepsFiles = Stream.concat(plan.whole().stores().stream(), plan.global().stores().stream())
                .anyMatch(PlannedStore::isPersistent);
        boolean hasStores =
                !plan.whole().stores().isEmpty() || !plan.global().stores().isEmpty();
        this.directory = hasStores && !keepsFiles
                ? StateDirectory.openIfPresent(config)
                : StateDirectory.open(config, keepsFiles);
        closers.push(directory::close);
        this.homeOfId = directory.homeOfId(Path.of(System.getProperty("java.io.tmpdir")));
        closers.push(homeOfId::close);
        String chosenId = config.getString(StreamsConfig.CLIENT_ID_CONFIG);
        this.clientId = chosenId.isEmpty()
                ? config.getString(StreamsConfig.APPLICATION_ID_CONFIG) + "-" + homeOfId.processId()
                : chosenId;
        try {
            ApacheBarrier barrier =
                    new ApacheBarrier(directory, plan, CrashPolicy.of(config.originals()) == CrashPolicy.REBUILD);
            closers.push(barrier::afterClose);
            // First, so that the admin client connects while the rest is set up.
            KafkaClients clients = new KafkaClients(
                    config, supplier, clientId, homeOfId.processId(), homeOfId.isHeld(), InputBudget.OF_PROCESS);
            closers.push(clients::close);
            Metrics metrics = metrics(config, clientId, time);
            closers.push(metrics::close);
            ThreadPoolExecutor storeWriters = new ThreadPoolExecutor(
                    STORE_WRITERS,
                    STORE_WRITERS,
                    1,
                    TimeUnit.SECONDS,
                    new LinkedBlockingQueue<>(),
                    body -> new Thread(body, clientId + "-StoreWriter"));
            storeWriters.allowCoreThreadTimeOut(true);
            StateBackend backend = new TieredBackend(StateSettings.from(config), storeWriters);
            closers.push(backend::close);
            TaskEnvironment environment = new TaskEnvironment(
                    plan,
                    config,
                    backend,
                    directory.path(),
                    new MetricsRegistry(metrics, time),
                    new ConcurrentHashMap<>());
            if (keepsFiles) {
                storeWriters.execute(TieredBackend::loadRocksDb);
            }
            this.services =
                    Services.of(environment, clients, homeOfId.processId(), time::milliseconds, threads, storeWriters);
            closers.push(services.checkpoints()::close);
            closers.push(services.timeWatch()::stop);
            closers.push(() -> closeStores(storeWriters));
            Guard guard = new Guard(plan, config, services.admin(), clients.history());
            this.admission = new Admission(services, guard, directory, barrier);
            this.repair = new DirectoryRepair(directory, guard, barrier, keepsFiles);
            services.identity().keepWith(homeOfId::rename);
        } catch (RuntimeException e) {
            Closing.all(e, List.copyOf(closers));
            throw e;
        }
    }

    private void closeStores(ThreadPoolExecutor storeWriters) {
        services.state().keepOnly(Set.of());
        storeWriters.shutdown();
        try {
            storeWriters.awaitTermination(Long.MAX_VALUE, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    private static Metrics metrics(StreamsConfig config, String clientId, Time time) {
        List<MetricsReporter> reporters = config.getConfiguredInstances(
                StreamsConfig.METRIC_REPORTER_CLASSES_CONFIG,
                MetricsReporter.class,
                Map.of(StreamsConfig.CLIENT_ID_CONFIG, clientId));
        return new Metrics(
                MetricsRegistry.sampling(config),
                reporters,
                time,
                new KafkaMetricsContext(
                        JMX_PREFIX, config.originalsWithPrefix(CommonClientConfigs.METRICS_CONTEXT_PREFIX)));
    }

    public String clientId() {
        return clientId;
    }

    public StateDirectory directory() {
        return directory;
    }

    public StateDirectory homeOfId() {
        return homeOfId;
    }

    public Admission admission() {
        return admission;
    }

    public DirectoryRepair repair() {
        return repair;
    }

    public Services services() {
        return services;
    }

    public InstanceThreads threads() {
        return threads;
    }

    public void deleteState() {
        directory.clear(keepsFiles);
    }

    public void deleteExpiredState() {
        long maxAgeMs = config.getLong(StreamsConfig.STATE_CLEANUP_DIR_MAX_AGE_MS_CONFIG);
        if (maxAgeMs >= 0) {
            directory.deleteUntouchedSince(services.clock().getAsLong() - maxAgeMs);
        }
    }

    @Override
    public void close() {
        Closing.all(null, List.copyOf(closers));
    }
}
