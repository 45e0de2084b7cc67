package embedded

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"net"
	"os"
	"path/filepath"
)

// serverXML sizes the engine for a laptop. Its memory cap would otherwise be
// 90% of the machine's.
const serverXML = `<clickhouse>
  <users_config>%s</users_config>
  <timezone>UTC</timezone>
  <max_server_memory_usage>2147483648</max_server_memory_usage>
  <mark_cache_size>67108864</mark_cache_size>
  <background_schedule_pool_size>8</background_schedule_pool_size>
  <!-- A table with nothing to merge soon looks only every ten minutes. An insert makes it look at once. -->
  <background_processing_pool_task_sleep_seconds_when_no_work_multiplier>3</background_processing_pool_task_sleep_seconds_when_no_work_multiplier>
  <background_move_processing_pool_task_sleep_seconds_when_no_work_multiplier>3</background_move_processing_pool_task_sleep_seconds_when_no_work_multiplier>
  <!-- Queries count their own memory. This only corrects the sum, by default 20 times a second. -->
  <memory_worker_period_ms>5000</memory_worker_period_ms>
  <!-- Each idle thread holds on to a stack and a cache of memory. -->
  <max_thread_pool_free_size>16</max_thread_pool_free_size>
  <shutdown_wait_unfinished>1</shutdown_wait_unfinished>
</clickhouse>
`

// usersXML has a default user without a password, because start-up logs in as
// that. Start-up then keeps the user's only session, so nobody else can.
const usersXML = `<clickhouse>
  <profiles>
    <default>
      <!-- A stopping engine waits this many seconds for an idle client. -->
      <poll_interval>4</poll_interval>
      <!-- The default of 1 GiB leaves a query one thread under our memory cap. -->
      <max_threads_min_free_memory_per_thread>268435456</max_threads_min_free_memory_per_thread>
    </default>
    <startup><max_sessions_for_user>1</max_sessions_for_user></startup>
  </profiles>
  <quotas><default/></quotas>
  <users>
    <default>
      <password></password>
      <networks><ip>127.0.0.1</ip><ip>0.0.0.0</ip></networks>
      <profile>startup</profile>
      <quota>default</quota>
      <grants><query>GRANT SYSTEM LISTEN ON *.*</query></grants>
    </default>
    <` + userName + `>
      <password_sha256_hex>%x</password_sha256_hex>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile>
      <quota>default</quota>
    </` + userName + `>
  </users>
</clickhouse>
`

// configure writes the engine's configuration, and returns its arguments.
func (e *Engine) configure() ([]string, error) {
	host, port, err := net.SplitHostPort(e.address)
	if err != nil {
		return nil, err
	}
	server, users := filepath.Join(e.config.Dir, "server.xml"), filepath.Join(e.config.Dir, "users.xml")
	return []string{
			"--config-file=" + server,
			"--path=" + filepath.Join(e.config.Dir, "data"),
			"--listen_host=" + host,
			"--tcp_port=" + port,
			"--interactive",
			"--disable_suggestion",
			"--history_file=" + filepath.Join(e.config.Dir, "history"),
			"--query=SYSTEM START LISTEN TCP",
		}, errors.Join(
			os.WriteFile(server, fmt.Appendf(nil, serverXML, html.EscapeString(users)), 0o600),
			os.WriteFile(users, fmt.Appendf(nil, usersXML, sha256.Sum256([]byte(e.password))), 0o600),
		)
}
