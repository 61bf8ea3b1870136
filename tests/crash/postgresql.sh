# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2016 # the lines expand later
# With data checksums, PostgreSQL would log whole pages for their hint bits, and hide a torn one.
PATH=$(pg_config --bindir):$PATH
for n in 1 2 3; do echo "UPDATE t SET n = $n; SELECT $n; CHECKPOINT;"; done >commits.sql
mdramctl crashtest --user postgres \
    --prepare 'initdb --no-sync --no-locale --wal-segsize=1 -A trust data &&
        pg_ctl -D data -l log -o "-k $PWD -c listen_addresses= -c full_page_writes=on" start &&
        psql -h "$PWD" -c "CREATE TABLE t AS SELECT 0 n FROM generate_series(1, 2000)" -c CHECKPOINT' \
    --check 'rm data/postmaster.pid && acked=$(wc -l <"$MDRAM_OUTPUT") &&
        echo "SELECT count(*) = 2000 AND min(n) = max(n) AND min(n) >= $acked ok FROM t" |
        postgres --single -F -D data postgres | grep "ok = .t." ||
        { echo "the table is damaged, or lacks commit $acked"; exit 1; }' \
    -- sh -c 'psql -h "$PWD" -qAt -v ON_ERROR_STOP=1' <commits.sql
