package config

// Notify is how people are told. It never holds a secret, only where one is.
type Notify struct {
	// From is the sender of mail, with or without a name.
	From    string `yaml:"from"`
	ReplyTo string `yaml:"reply_to"`
	// Folder takes the .eml files while no channel is set up. It defaults to "notices" in the data folder.
	Folder string `yaml:"folder" path:"true"`
	// Templates is a folder whose files replace the built-in wording of mail.
	Templates string    `yaml:"templates" path:"true"`
	SMTP      SMTP      `yaml:"smtp"`
	Graph     GraphMail `yaml:"graph"`
	Teams     Chat      `yaml:"teams"`
	Slack     Chat      `yaml:"slack"`
	Webhook   Webhook   `yaml:"webhook"`
}

// SMTP is a mail server. Naming its Host switches it on.
type SMTP struct {
	Host string `yaml:"host"`
	// Port defaults to 587, or to 465 where Security is tls.
	Port int `yaml:"port"`
	// Security defaults to tls on port 465 and to starttls elsewhere.
	Security string `yaml:"security" choices:"starttls tls"`
	// Auth defaults to none without a User, and with one to whichever of plain and login the server offers.
	Auth         string `yaml:"auth" choices:"plain login xoauth2"`
	User         string `yaml:"user"`
	PasswordFile string `yaml:"password_file" path:"true"`
	// PerMinute and PerDay are the most messages that the server takes. 0 is no limit.
	PerMinute int `yaml:"per_minute"`
	PerDay    int `yaml:"per_day"`
}

// GraphMail sends through Microsoft Graph. Naming its Mailbox switches it on.
type GraphMail struct {
	Mailbox string `yaml:"mailbox"`
}

// Chat is a Teams or Slack channel. Whoever has its address can post to it, so that is a secret.
type Chat struct {
	URLFile string `yaml:"url_file" path:"true"`
}

// Webhook is a receiver of signed JSON.
type Webhook struct {
	URLFile string `yaml:"url_file" path:"true"`
	KeyFile string `yaml:"key_file" path:"true"`
}

// The limits are those of Exchange Online.
func defaultNotify() Notify { return Notify{SMTP: SMTP{PerMinute: 30, PerDay: 10_000}} }
