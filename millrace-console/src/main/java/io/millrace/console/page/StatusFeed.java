package io.millrace.console.page;

import io.millrace.console.http.Json;
import io.millrace.console.http.Member;
import io.millrace.console.http.Peers;
import io.millrace.spi.InstanceView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gathers the reports of this instance and of the group's others. While nobody asks, it only keeps the history. */
final class StatusFeed {
    static final String REPORT_PATH = "/api/status/local";

    static final String HISTORY_PATH = "/api/history/local";

    private static final Logger LOG = LoggerFactory.getLogger(StatusFeed.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final Duration ATTENTION = Duration.ofSeconds(15);

    private final InstanceView instance;
    private final Peers peers;
    private final List<GraphNode> topology;
    private final Rates rates = new Rates();
    private final Profiler profiler;
    private final History history;
    private final Suspects suspects = new Suspects();

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with its executor.
    StatusFeed(InstanceView instance, Peers peers, ScheduledExecutorService executor) {
        this.instance = instance;
        this.peers = peers;
        this.topology = GraphNode.allOf(instance.plan());
        this.profiler = new Profiler(instance, executor, ATTENTION);
        this.history = new History(topology);
        executor.scheduleAtFixedRate(this::remember, 0, History.STEP_MS, TimeUnit.MILLISECONDS);
    }

    private void remember() {
        try {
            history.add(count(), nowMs());
        } catch (RuntimeException e) {
            LOG.debug("The history of {} misses a point.", instance.clientId(), e);
        }
    }

    private static long nowMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    History.Points ownHistory() {
        return history.at(nowMs());
    }

    History.Points history() {
        List<CompletableFuture<History.Points>> others = peers.others().stream()
                .map(member -> peers.get(member, HISTORY_PATH, TIMEOUT)
                        .thenApply(body -> Json.read(body, History.Points.class))
                        .exceptionally(failure -> new History.Points(List.of())))
                .toList();
        return History.summed(
                Stream.concat(Stream.of(ownHistory()), others.stream().map(CompletableFuture::join))
                        .toList());
    }

    /** The history's snapshots count too, so a page has rates at its first look. The lock keeps them in order. */
    private synchronized Report count() {
        return rates.report(instance.snapshot());
    }

    /** Nodes are asked after the counting, so that what they hold explains the counts. */
    synchronized Report report() {
        return count().with(instance.inspect(), profiler.profile());
    }

    Overview overview() {
        List<CompletableFuture<Group.Instance>> others = peers.others().stream()
                .sorted(Comparator.comparing(Member::address))
                .map(this::ask)
                .toList();
        Report own = report();
        List<Group.Instance> instances = new ArrayList<>();
        instances.add(Group.Instance.of(peers.self().address().getAuthority(), own));
        others.forEach(other -> instances.add(other.join()));
        Group group = new Group(topology, instances);
        return Overview.of(own.status().applicationId(), group, suspects.confirmed(Diagnosis.of(group)));
    }

    private CompletableFuture<Group.Instance> ask(Member member) {
        String address = member.address().getAuthority();
        return peers.get(member, REPORT_PATH, TIMEOUT)
                .thenApply(body -> Group.Instance.of(address, Json.read(body, Report.class)))
                .exceptionally(failure -> new Group.Instance(
                        address,
                        null,
                        failure.getCause() instanceof Peers.Mismatch mismatch ? mismatch.getMessage() : null));
    }
}
