package io.millrace.console.page;

import io.millrace.spi.NodeHold;
import io.millrace.spi.OperatorTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to {@code /api/status}.
 *
 * @param instances the one that answers, and then the others
 */
record Overview(
        int version,
        String applicationId,
        List<Finding> diagnosis,
        Speed speed,
        Amount input,
        Amount output,
        @Nullable Long lag,
        List<Flow> flows,
        List<Drop> drops,
        List<OperatorTime> watermarks,
        List<NodeHold> holds,
        List<Group.Instance> instances,
        List<GraphNode> topology) {
    private static final int VERSION = 1;

    static Overview of(String applicationId, Group group, List<Finding> diagnosis) {
        return new Overview(
                VERSION,
                applicationId,
                diagnosis,
                Speed.of(group, diagnosis.stream().anyMatch(finding -> finding.kind() == Finding.Kind.LAGGING)),
                group.input(),
                group.output(),
                group.lag(),
                group.flows,
                group.drops,
                group.watermarks(),
                group.holds(),
                group.instances,
                group.topology);
    }
}
