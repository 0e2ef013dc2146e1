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

/** Gathers the reports of this instance and of the group's others. It does nothing while nobody asks. */
final class StatusFeed {
    static final String REPORT_PATH = "/api/status/local";

    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final InstanceView instance;
    private final Peers peers;
    private final List<GraphNode> topology;
    private final Sampler sampler = new Sampler();

    StatusFeed(InstanceView instance, Peers peers) {
        this.instance = instance;
        this.peers = peers;
        this.topology = GraphNode.allOf(instance.plan());
    }

    /** The lock hands the sampler its snapshots in order. */
    synchronized Report report() {
        return sampler.report(instance.status());
    }

    Overview overview() {
        List<CompletableFuture<Group.Member>> others = peers.others().stream()
                .sorted(Comparator.comparing(Member::address))
                .map(this::ask)
                .toList();
        Report own = report();
        List<Group.Member> members = new ArrayList<>();
        members.add(new Group.Member(peers.self().address().getAuthority(), own));
        others.forEach(other -> members.add(other.join()));
        return Overview.of(own.status().applicationId(), new Group(topology, members));
    }

    private CompletableFuture<Group.Member> ask(Member member) {
        String address = member.address().getAuthority();
        return peers.get(member, REPORT_PATH, TIMEOUT)
                .thenApply(body -> new Group.Member(address, Json.read(body, Report.class)))
                .exceptionally(failure -> new Group.Member(address, null));
    }
}
